# shellcheck shell=bash
# For the tests of what becomes of workers.

# Makes unruly.so, and calls.yaml with the vectors `three` and `seven`.
prepare_unruly() {
	$CC -shared -fPIC -pthread -I "$SOURCE_DIR/driver" -o unruly.so "$DATA/workers/unruly.c"
	cp "$DATA/replay/calls.yaml" .
}

# expect_kinds LIST: the names of the results on standard output, each with its findings' kinds.
expect_kinds() {
	expect_json "[.results[] | [.name, .findings[].kind]] == $1"
}

# job NAME BODY [EXPECT]: prints a vector whose kernel NAME does BODY to x, which starts as [1].
job() {
	local two='{buffers: {x: [2]}}'
	cat <<-END
		---
		clrig: 1
		name: $1
		program: {text: "kernel void $1(global volatile int *x) { $2 }"}
		buffers: {x: {type: int, data: [1]}}
		steps: [{kernel: $1, global: 1, args: [x]}]
		expect: ${3:-$two}
	END
}
