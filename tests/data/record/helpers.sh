# shellcheck shell=bash
# What the tests of `clrig record` share.

# job [FACTOR]: a vector without expectations, in which b is a times the factor.
job() {
	cat <<END
clrig: 1
program: $DATA/record/kernels.cl
buffers:
  a: {type: int, count: ${COUNT:-4}, range: {start: 1}}
  b: {type: int, count: ${COUNT:-4}}
steps:
  - {kernel: scale, global: ${GLOBAL:-${COUNT:-4}}, args: [a, b, {int: ${1:-2}}]}
END
}

state() {
	find . -type f -o -type l | sort | xargs -d '\n' cksum
}

# expect_no_change STATUS COMMAND...
expect_no_change() {
	local before
	before=$(state)
	expect_exit "$@"
	[[ $(state) == "$before" ]] || fail "files changed: $(diff <(echo "$before") <(state))"
}

# records ARGUMENT...: the vectors in this folder are recorded, then pass, and stay as they are.
records() {
	expect_exit 0 clrig record "$@" .
	cp "$OUT" "$OUT.first"
	expect_exit 0 clrig replay --threads 2 .
	expect_no_change 0 clrig record "$@" .
	expect_out '^0 vectors changed'
	cp "$OUT.first" "$OUT"
}

# expect_text FILE TEXT
expect_text() {
	grep -Fq -- "$2" "$1" || fail "$1 lacks '$2': $(<"$1")"
}
