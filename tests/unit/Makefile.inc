SUITES += \
	tests/unit/test-cache \
	tests/unit/test-compare \
	tests/unit/test-compat \
	tests/unit/test-control-block \
	tests/unit/test-crash-isolate \
	tests/unit/test-description \
	tests/unit/test-fault-codes \
	tests/unit/test-find \
	tests/unit/test-finding-set \
	tests/unit/test-host \
	tests/unit/test-layer \
	tests/unit/test-livelock-detect \
	tests/unit/test-load \
	tests/unit/test-load-refusals \
	tests/unit/test-message \
	tests/unit/test-npy \
	tests/unit/test-number-text \
	tests/unit/test-ownership \
	tests/unit/test-piglit \
	tests/unit/test-report \
	tests/unit/test-requires \
	tests/unit/test-round-trip \
	tests/unit/test-scalar \
	tests/unit/test-score \
	tests/unit/test-sim-build \
	tests/unit/test-timeline \
	tests/unit/test-trace \
	tests/unit/test-traffic \
	tests/unit/test-unordered \
	tests/unit/test-util \
	tests/unit/test-watchdog \
	tests/unit/test-workloads \
	tests/unit/test-write \
	tests/unit/test-yaml-file

# The simulator needs the table of rules, whose archive comes before its own.
tests_unit_test_sim_build_LDFLAGS = $(AM_LDFLAGS) -Wl,--undefined=rule_get
