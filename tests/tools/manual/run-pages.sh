#!/usr/bin/env bash
# run-pages.sh PAGE...: follows pages of the manual with an installed clrig, each in a folder of its own.
#
# - A block below a line that ends with "`NAME`:" is saved as that file.
# - Each line of an sh block must succeed.
# - So must each "$ " line of a console block, or fail if its output is shown with FAIL or Failed.
#   Every line shown must be in the real output, whatever its seeds and times; "..." stands for any text.
# - What cannot be run here is listed with the reason: see excuse().
set -u
shopt -s extglob
here=$(cd "$(dirname "$0")" && pwd)
source_dir=$(cd "$here/../../.." && pwd)
data=$source_dir/tests/data

excuse() {
	[[ $page != */cluster.md ]] || { echo 'make check-cluster runs it'; return; }
	[[ $page != */tutorial-kernel.md ]] || python3 -c 'import numpy' 2>/dev/null || { echo 'NumPy is missing'; return; }
	case $1 in
	'./bootstrap check'* | 'make -C build check'*) echo '.ci/run runs it' ;;
	./bootstrap* | *apt-get* | *dpkg-* | 'make -C build'*) echo 'installs.sh runs it' ;;
	*'--device gpu'*) echo 'it needs a GPU' ;;
	*piglit/tests*) echo 'compare-piglit runs it, for minutes' ;;
	*vectors/model*) echo 'vectors-model.test runs it' ;;
	*'python3 model.py'*) python3 -c 'import numpy' 2>/dev/null || echo 'NumPy is missing' ;;
	*pytest-3*) /usr/bin/python3 -c 'import pytest, pyopencl' 2>/dev/null || echo 'pytest or PyOpenCL is missing' ;;
	*CMAKE_TEST_LAUNCHER*)
		cmake --help-variable CMAKE_TEST_LAUNCHER >/dev/null 2>&1 || echo 'it needs CMake 3.29'
		;;
	*sbatch* | *shards/*) echo 'make check-cluster runs it' ;;
	*tests/fuzz/run*) echo 'it needs clang, and minutes' ;;
	gdb*) echo 'it is interactive' ;;
	*' ctest '*) command -v ctest >/dev/null || echo 'CTest is missing' ;;
	cmake* | meson*) command -v "${1%% *}" >/dev/null || echo 'that program is missing' ;;
	esac
}

# What the pages take for granted.
prepare_folder() {
	cp -r "$source_dir/examples" "$source_dir"/examples/*.c* "$data"/manual/* .
	cp "$source_dir/firmware/matmul.cl" my-matmul.cl
	mkdir build vectors
	ln -s "$(command -v clrig)" build/clrig
	[[ $1 == */tutorial-kernel.md ]] || cp "$data/examples/pass/one-call.yaml" vectors
	[[ $1 != */@(README|tutorial-*|projects).md ]] || return 0

	{ echo '#define FIXED'; cat examples/driver.c; } | tee my.c my-driver.c >driver.c
	echo 'int pool;' >pool.c
	cp "$source_dir/firmware/firmware.cl" .
	touch input.dat
	sed -n '/^#include <harness.h>/,/^```/ { /^```/!p }' "$source_dir/docs/stress.md" >harness.c
	local flags
	read -ra flags <<<"$(pkg-config --cflags --libs clrig clrig-driver)"
	cc -g -shared -fPIC -o driver.so driver.c "${flags[0]}" -lOpenCL &&
		cc -g -o app selftest.c "${flags[@]}" && cp app selftest
}

steady() {
	sed -E 's/[[:space:]]+/ /g; s/^ //; s/ $//; s/seed [0-9]+/seed N/g; s/[0-9.]+ s\b/N s/g'
}

# find_shown SHOWN REAL
find_shown() {
	local line pattern
	while read -r line; do
		pattern=$(sed -E 's/[][\.*^$]/\\&/g; s/(\\\.){3}/.*/g' <<<"$line")
		[[ -z $line ]] || steady <<<"$2" | grep -qx -- "$pattern" ||
			{ echo "the output lacks: $line"; return 1; }
	done < <(steady <<<"$1")
}

# run_command COMMAND [SHOWN]
run_command() {
	local reason status=0 expected=0
	reason=$(excuse "$1")
	if [[ $reason ]]; then
		echo "not run, since $reason: $1"
		return
	fi
	[[ ${2:-} != *@(FAIL|Failed)* ]] || expected=1
	eval "$1" >"$log" 2>&1 </dev/null || status=$?
	if (((status != 0) == expected)) && find_shown "${2:-}" "$(<"$log")"; then
		echo "ok: $1"
	else
		echo "FAILED, with exit status $status: $1"
		tail -n 40 "$log"
		failed=1
	fi
}

run_session() {
	local line command='' shown=''
	while IFS= read -r line; do
		if [[ $line == '$ '* ]]; then
			[[ -z $command ]] || run_command "$command" "$shown"
			command=${line#'$ '} shown=''
		else
			shown+=$line$'\n'
		fi
	done <"$1"
	run_command "$command" "$shown"
}

run_script() {
	local command
	while read -r command; do
		[[ $command == @(|'#'*) ]] || run_command "$command"
	done < <(sed -e ':a' -e '/\\$/ { N; s/\\\n *//; ba }' "$1")
}

run_page() (
	failed=0 root=$(mktemp -d)
	log=$root/log page=$(realpath "$1")
	trap 'rm -rf "$root"' EXIT
	mkdir "$root/work" && cd "$root/work" && prepare_folder "$page" || exit
	# Debian's NumPy is for Debian's Python.
	python3 -c 'import numpy' 2>/dev/null || { ln -s /usr/bin/python3 "$root" && PATH=$root:$PATH; }
	echo "== ${page#"$source_dir"/}"
	awk -v folder="$root" -f "$here/blocks.awk" "$page" >"$root/blocks"
	while read -r block name; do
		case $block in
		*.sh) run_script "$block" ;;
		*.console) run_session "$block" ;;
		*) [[ -z $name ]] || cp "$block" "$name" ;;
		esac
	done <"$root/blocks"
	exit "$failed"
)

unset MAKEFLAGS MAKELEVEL DESTDIR
status=0
for page; do
	run_page "$page" || status=1
done
exit "$status"
