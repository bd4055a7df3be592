AC_PREREQ([2.69])
AC_INIT([clrig], [0.1.0])
AC_CONFIG_SRCDIR([driver/clrig.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_CC
AC_PROG_AWK
: "${AR_FLAGS=cr}"
AM_PROG_AR
LT_INIT([disable-static])

PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
PKG_CHECK_MODULES([OPENCL], [OpenCL])
PKG_CHECK_MODULES([TESTBENCH], [yaml-0.1 jansson libxml-2.0 libxxhash libzip zlib libdw libelf ncursesw])
AC_CHECK_LIB([iberty], [cplus_demangle_v3], [TESTBENCH_LIBS="$TESTBENCH_LIBS -liberty"],
	[AC_MSG_ERROR([libiberty, which demangles C++ names, was not found])])
AC_CHECK_LIB([resolv], [__b64_ntop], [TESTBENCH_LIBS="$TESTBENCH_LIBS -lresolv"])
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

dnl The simulator's compiler needs PoCL's built-ins, and the LLVM and clang that go with them.
AC_ARG_WITH([pocl], [AS_HELP_STRING([--with-pocl=PREFIX], [where PoCL is installed])],
	[], [with_pocl=$("$srcdir/testbench/sim/find-llvm" pocl)])
AC_ARG_WITH([llvm],
	[AS_HELP_STRING([--with-llvm=LLVM-CONFIG], [the LLVM for the simulator; PoCL's by default])])
AC_ARG_WITH([clang],
	[AS_HELP_STRING([--with-clang=CLANG], [the clang for the simulator; LLVM's by default])])
AC_MSG_CHECKING([for the LLVM that PoCL uses])
llvm_config=$with_llvm
llvm_major=$("$srcdir/testbench/sim/find-llvm" version "$with_pocl")
AS_IF([test "${with_llvm:-yes}" = yes], [
	llvm_config=no
	for program in "$with_pocl/bin/llvm-config" "llvm-config-$llvm_major" llvm-config; do
		AS_CASE([$("$program" --version 2>/dev/null)],
			["$llvm_major".*], [llvm_config=$program; break])
	done])
AC_MSG_RESULT([$llvm_config])

no_simulator=
AS_IF([test "$with_llvm" = no], [no_simulator="configure was told so"],
      [! ls "$with_pocl"/share/pocl/kernel-*.bc >/dev/null 2>&1],
      [no_simulator="PoCL's built-ins (share/pocl/kernel-*.bc) were not found"],
      [test "$llvm_config" = no || test ! -f "$("$llvm_config" --includedir)/llvm-c/Core.h"],
      [no_simulator="the headers of LLVM $llvm_major were not found"],
      [llvm_major=$("$llvm_config" --version | cut -d . -f 1); test "$llvm_major" -lt 15],
      [no_simulator="LLVM $llvm_major is older than 15"],
      [: "${with_clang:=$("$llvm_config" --bindir)/clang}"
       ! with_clang=$(command -v "$with_clang") || test ! -x "$with_clang"],
      [no_simulator="clang $llvm_major was not found"])
AS_IF([test -z "$no_simulator"], [
	llvm_includedir=$("$llvm_config" --includedir)
	llvm_libdir=$("$llvm_config" --libdir)
	# Debian's libdir has only links, which a machine without LLVM's headers lacks.
	llvm_rundir=$(dirname "$(realpath "$("$llvm_config" --libfiles | cut -d' ' -f1)")")
	LLVM_LIBS="-L$llvm_libdir -Wl,-rpath,$llvm_rundir $("$llvm_config" --libs --system-libs | xargs)"
	AC_DEFINE_UNQUOTED([SIM_CLANG], ["$with_clang"], [The clang that compiles kernels.])
	PKG_CHECK_MODULES([JANSSON], [jansson])
	AC_PATH_PROG([SIM_LINKER], [ld], [ld])
	AC_DEFINE_UNQUOTED([SIM_LINKER], ["$SIM_LINKER"], [The linker for kernels.])
	clang_headers=$("$with_clang" -print-resource-dir)/include
	AC_DEFINE_UNQUOTED([SIM_CLANG_HEADERS], ["$clang_headers"], [Where it has opencl-c-base.h.])
	AC_DEFINE_UNQUOTED([SIM_POCL_DATA], ["$with_pocl/share/pocl"], [PoCL's built-ins.])
], [test "${with_llvm:-no}" != no], [AC_MSG_ERROR([there can be no simulator: $no_simulator])], [
	AC_MSG_WARN([there will be no simulator: $no_simulator])
	AC_DEFINE_UNQUOTED([SIM_MISSING], ["this clrig was built without LLVM: $no_simulator"],
		[Why there is no simulator.])
])
dnl The other headers in LLVM's folder, as under conda, must not hide the system's.
AC_CONFIG_COMMANDS([llvm-include], [rm -rf llvm-include && mkdir llvm-include &&
	ln -s "$llvm_includedir/llvm" "$llvm_includedir/llvm-c" llvm-include/],
	[llvm_includedir='$llvm_includedir'])
AC_SUBST([LLVM_LIBS])
AM_CONDITIONAL([HAVE_LLVM], [test -z "$no_simulator"])

AC_DEFINE([CL_TARGET_OPENCL_VERSION], [300], [The OpenCL headers' API level.])
AC_DEFINE([CL_USE_DEPRECATED_OPENCL_1_2_APIS], [1], [OpenCL 1.2 devices need the older calls.])

WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
-Wold-style-definition -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wpointer-arith"
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_WITH([sanitizer],
	[AS_HELP_STRING([--with-sanitizer=LIST], [build with -fsanitize=LIST])],
	[SANITIZER=$withval
	 SANITIZER_CFLAGS="-fsanitize=$withval -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZER])
AC_SUBST([SANITIZER_CFLAGS])

dnl A clrig that has this file beside it runs from the build tree: see util/install-paths.c.
AC_CONFIG_COMMANDS([source-tree], [(cd "$srcdir" && printf %s "$PWD") >source-tree])
AC_CONFIG_FILES([Makefile driver/clrig.pc driver/clrig-driver.pc])
AC_OUTPUT
