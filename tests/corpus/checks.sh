# shellcheck shell=bash source=../cli/lib.sh
# Tests of clrig verify on the corpus. Each is cut down to the stage, and the faults, that it is
# about. With WHOLE_VERIFY=1, each runs verify as a user would instead, which takes minutes.
. "$SOURCE_DIR/tests/cli/lib.sh"

corpus() {
	bash "$CORPUS/corpus.sh" "$@"
}

# verify_driver EXIT_STATUS NAME [OPTION]...: the options are those that cut the run down.
verify_driver() {
	local shortcuts=(--quick "${@:3}")
	[[ -z ${WHOLE_VERIFY:-} ]] || shortcuts=()
	corpus write . "$2"
	expect_exit "$1" clrig verify "$2.c" --seed "${SEED:-1}" --json - "${shortcuts[@]}"
}

# Some error is of the defect's kind, and every error blames a guilty line of the driver.
expect_found() {
	local name=$1 options places kinds
	local errors='[.results[].findings[] | select(.severity == "error")]'
	read -ra options <<<"$(corpus get "$name" options)"
	verify_driver 1 "$name" --stage "$(corpus get "$name" stage)" "${options[@]}"
	kinds=$(corpus get "$name" kinds | sed 's/[^ ]*/"&"/g; s/ /, /g')
	places=$(grep -n 'guilty \*/$' "$name.c" | sed "s/:.*/\"/; s/^/\"$name.c:/" | paste -sd,)
	expect_json "$errors | any(.kind | IN($kinds))"
	expect_json "$errors | all(.where | IN($places))"
	expect_json "$errors | all(.blame == \"driver\")"
}

# expect_cleared NAME STAGE,...
expect_cleared() {
	verify_driver 0 "$1" --stage "$2"
	expect_json '.results | length > 0 and all(.verdict == "pass")'
}

# add_test TITLE COMMAND...: many drivers take clrig down the same paths, which are all that a
# sanitizer looks at, so such a build tries every third.
added=0
add_test() {
	[[ -z ${SANITIZER:-} || -n ${WHOLE_VERIFY:-} ]] || ((added++ % 3 == 0)) || return 0
	eval "test_${1//[- ]/_}() { $(printf '%q ' "${@:2}"); }"
}

add_tests_of_defects() {
	local stage names name
	for stage; do
		names=$(corpus list "$stage") || exit
		for name in $names; do
			add_test "finds $name" expect_found "$name"
		done
	done
}
