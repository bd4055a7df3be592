# shellcheck shell=bash source=../cli/lib.sh
# Tests of clrig verify on the corpus.
. "$SOURCE_DIR/tests/cli/lib.sh"

corpus() {
	bash "$CORPUS/corpus.sh" "$@"
}

# verify_driver EXIT_STATUS NAME [OPTION]...
verify_driver() {
	corpus write . "$2"
	expect_exit "$1" clrig verify "$2.c" --seed "${SEED:-1}" --json - "${@:3}"
}

ERRORS='[.results[].findings[] | select(.severity == "error")]'

# These print jq filters for a finding.
is_of_its_kind() {
	echo "(.kind | IN($(corpus get "$1" kinds | sed 's/[^ ]*/"&"/g; s/ /, /g')))"
}

is_on_a_guilty_line() {
	echo "(.where | IN($(grep -n 'guilty \*/$' "$1.c" | sed "s/:.*/\"/; s/^/\"$1.c:/" | paste -sd,)))"
}

# In a short run of the defect's stage, some error is of its kind, and each blames a guilty line.
expect_found() {
	local name=$1 options
	read -ra options <<<"$(corpus get "$name" options)"
	verify_driver 1 "$name" --quick --stage "$(corpus get "$name" stage)" "${options[@]}"
	expect_json "$ERRORS | any($(is_of_its_kind "$name"))"
	expect_json "$ERRORS | all($(is_on_a_guilty_line "$name"))"
	expect_json "$ERRORS | all(.blame == \"driver\")"
}

# All stages together show the defect, and list nothing twice, however many of them meet it. The
# search of schedules is most of the cost, so it is whole only where a defect may need it.
expect_found_by_default() {
	local name=$1 options=(--schedules 100)
	[[ $(corpus get "$name" stage) != schedule ]] || options=()
	verify_driver 1 "$name" "${options[@]}"
	expect_json "$ERRORS | all(.blame == if .kernel then \"unknown\" else \"driver\" end)"
	expect_json "$ERRORS | map([.kind, .where, .subject, .sides]) | length == (unique | length)"
	# What a bad order of threads does is placed where the harm shows, and depends on the order.
	if [[ $(corpus get "$name" stage) == schedule ]]; then
		expect_json "$ERRORS | all(.where)"
	else
		expect_json "$ERRORS | any($(is_of_its_kind "$name") and $(is_on_a_guilty_line "$name"))"
	fi
}

expect_cleared_by_default() {
	verify_driver 0 "$1"
	# Without the simulator, its stage is skipped.
	expect_json '[.results[] | select(.name != "kernels") | .verdict] == [range(6) | "pass"]'
}

# expect_cleared NAME STAGE,...
expect_cleared() {
	verify_driver 0 "$1" --quick --stage "$2"
	expect_json '.results | length > 0 and all(.verdict == "pass")'
}

# add_test TITLE COMMAND...
add_test() {
	eval "test_${1//[- ]/_}() { $(printf '%q ' "${@:2}"); }"
}

# add_tests_of_default_runs I N: every Nth driver from the Ith, so that files can run side by side.
add_tests_of_default_runs() {
	local name index=0
	for name in $(corpus list correct); do
		((index++ % $2 != $1 - 1)) || add_test "clears $name" expect_cleared_by_default "$name"
	done
	for name in $(corpus list defective); do
		((index++ % $2 != $1 - 1)) || add_test "finds $name" expect_found_by_default "$name"
	done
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
