# shellcheck shell=bash
# Command-line tests. A file sources this, defines functions named test_*, and calls run_tests.
# Each runs in an empty folder under `set -e`. ONLY=glob picks some, and EVERY=N every Nth.

: "${SOURCE_DIR:?must name the source tree}" "${BUILD_DIR:?must name the build tree}"
export PATH=$BUILD_DIR:$PATH
# Trying each rerun command would double the time of every test of a failure.
export CLRIG_RERUNS=0
export DATA=$SOURCE_DIR/tests/data CORPUS=$SOURCE_DIR/tests/corpus

fail() {
	echo "$*"
	local stream
	for stream in stdout stderr; do
		[[ ! -s $captured.$stream ]] || { echo "--- $stream"; head -n 60 "$captured.$stream"; }
	done
	exit 1
}

skip() {
	echo "$*" >"$captured.skip"
	exit 0
}

need() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

need_simulator() {
	[[ -x $BUILD_DIR/clrig-sim-compiler ]] || skip 'the simulator is not built'
}

# expect_exit STATUS COMMAND...: runs the command, and keeps its output in $OUT and $ERR.
expect_exit() {
	local expected=$1 status=0
	shift
	timeout --kill-after=5 280 "$@" >"$OUT" 2>"$ERR" || status=$?
	[[ $status == "$expected" ]] || fail "exit status $status, expected $expected: $*"
}

# These take an extended regular expression.
expect_out() {
	grep -Eq -- "$1" "$OUT" || fail "standard output lacks: $1"
}

expect_err() {
	grep -Eq -- "$1" "$ERR" || fail "standard error lacks: $1"
}

expect_no_out() {
	! grep -Eq -- "$1" "$OUT" || fail "standard output has: $1"
}

# expect_json FILTER [FILE]: the jq filter must give true, by default on standard output.
expect_json() {
	[[ $(jq "$1" "${2:-$OUT}") == true ]] || fail "not true: $1"
}

run_tests() {
	local root name title number=0 seen=0 status
	root=$(mktemp -d)
	# shellcheck disable=SC2064 # root is local, so it has to be expanded now
	trap "rm -rf '$root'" EXIT
	for name in $(compgen -A function test_); do
		# shellcheck disable=SC2053 # a glob on purpose
		[[ $name == ${ONLY:-*} ]] || continue
		((seen++ % ${EVERY:-1} == 0)) || continue
		number=$((number + 1))
		title=${name#test_}
		title="$number - ${title//_/ }"
		captured=$root/$number
		OUT=$captured.stdout ERR=$captured.stderr
		mkdir "$captured"
		(
			set -eE
			trap 'echo "line $LINENO failed: $BASH_COMMAND"' ERR
			cd "$captured"
			"$name"
		) >"$captured.log" 2>&1 </dev/null
		status=$?
		if ((status != 0)); then
			echo "not ok $title"
			sed 's/^/# /' "$captured.log"
		elif [[ -e $captured.skip ]]; then
			echo "ok $title # SKIP $(<"$captured.skip")"
		else
			echo "ok $title"
		fi
	done
	echo "1..$number"
}
