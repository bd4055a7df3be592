# shellcheck shell=sh
# The environment of every test.
unset CLRIG_CACHE CLRIG_CACHE_MIB CLRIG_DEVICE CLRIG_DRIVER_PATH CLRIG_SIM_CACHE CLRIG_SIM_COMPILER OPENCL_LAYERS
# Tests crash kernels on purpose, and ASan would turn each such signal into exit(1).
ASAN_OPTIONS=allocator_may_return_null=1:handle_segv=0:handle_sigbus=0:handle_sigfpe=0
ASAN_OPTIONS=$ASAN_OPTIONS:detect_stack_use_after_return=1
# A sanitizer's complaint must not look like a finding.
ASAN_OPTIONS=$ASAN_OPTIONS:exitcode=99
# LLVM replaces the signal stack, which ASan then fails to free when that thread ends.
ASAN_OPTIONS=$ASAN_OPTIONS:use_sigaltstack=0
# The leak check misreads the thread-local storage of libraries loaded late, and crashes at times.
export ASAN_OPTIONS=$ASAN_OPTIONS:intercept_tls_get_addr=0
export LSAN_OPTIONS="suppressions='$SOURCE_DIR/tests/lsan.supp':print_suppressions=0"
export UBSAN_OPTIONS=print_stacktrace=1:exitcode=99
export TSAN_OPTIONS=halt_on_error=1
