# shellcheck shell=bash source=../cli/lib.sh
# Tests of the simulator on the corpus of kernels.
. "$SOURCE_DIR/tests/cli/lib.sh"

KERNELS=$CORPUS/kernels

# replay_kernels TOPIC SEED [COMMAND]...: the report is left in report.json.
replay_kernels() {
	local status=0
	awk -f "$KERNELS/vectors.awk" "$KERNELS/$1.cl" >vectors.yaml
	timeout 280 "${@:3}" clrig replay vectors.yaml --device sim --threads 2 --repeat 1 \
		--seed "$2" --json report.json >"$OUT" 2>"$ERR" || status=$?
	((status <= 1)) || fail "exit status $status"
}

# judge TOPIC: prints what is wrong with report.json.
judge() {
	jq -r --rawfile source "$KERNELS/$1.cl" --rawfile header "$KERNELS/window.h" \
		--arg file "$1.cl" -f "$KERNELS/judge.jq" report.json
}

list_findings() {
	jq -c '.results[] | [.name, (.findings[] | .kind, .where, .message, .detail)]' report.json
}

# Only the first run compiles, so the others cost little.
expect_as_marked() {
	local seed first_core
	need_simulator
	for seed in $(seq "${SEED:-1}" "$((${SEED:-1} + 2))"); do
		replay_kernels "$1" "$seed"
		judge "$1" >complaints
		[[ ! -s complaints ]] || { cat complaints; echo "with the seed $seed"; exit 1; }
	done
	list_findings >on-all-cores
	first_core=$(taskset -cp $$ | sed 's/.*: //; s/[-,].*//')
	replay_kernels "$1" "$seed" taskset -c "$first_core"
	list_findings | diff on-all-cores - || fail "the findings depend on the number of cores"
}

expect_same_on_pocl() {
	awk -v for_pocl=1 -f "$KERNELS/vectors.awk" "$KERNELS/$1.cl" >vectors.yaml
	[[ -s vectors.yaml ]] || skip "PoCL can run none of them"
	expect_exit 0 clrig replay vectors.yaml --no-sim --threads 1
}

# add_tests_of_topics TITLE FUNCTION: a test for each file of kernels.
add_tests_of_topics() {
	local topic
	for topic in $(basename -s .cl "$KERNELS"/*.cl); do
		eval "test_${topic//-/_}_${1// /_}() { $2 $topic; }"
	done
}
