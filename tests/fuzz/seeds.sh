# shellcheck shell=bash
# The fuzzers' seeds, which are the project's own files. It needs SOURCE_DIR and BUILD_DIR.

# shellcheck disable=SC2034 # for those who source this
FUZZ_TARGETS=(vector piglit oclgrind npy numbers journal schedule suppressions faults amend expression)
FIXTURES=$SOURCE_DIR/tests/data

# Fills a target's working directory with the files that the seeds name.
copy_fixtures() {
	cp "$FIXTURES"/compat/format-1/*.* "$SOURCE_DIR"/firmware/*.cl "$1"
	chmod u+w "$1"/*
}

# A seed for each document, since libFuzzer does best with small ones.
seed_vector() {
	local file
	for file in "$FIXTURES"/compat/format-1/*.yaml "$FIXTURES"/format/*.yaml \
		"$FIXTURES"/examples/pass/*.yaml; do
		sed -E 's|[./a-z]*/([a-z]+\.cl)|\1|' "$file" |
			awk -v stem="$1/${file##*/}" '/^---/ { n++; next } { print >(stem "-" n) }'
	done
}

seed_amend() {
	seed_vector "$1"
}

seed_expression() {
	echo 'round_up(N - 1, 0x40) / 64 % tile-size' >"$1/rounded"
	echo 'max(-N, min(1 << 3, LEAST >> 2, 7)) * (2 + MOST / MOST)' >"$1/nested"
}

seed_piglit() {
	cp "$FIXTURES"/formats/features.cl "$FIXTURES"/fuzz/*.program_test "$1"
}

seed_oclgrind() {
	cp "$FIXTURES"/formats/*.sim "$1"
}

# npy DESCR ORDER SHAPE BYTES
npy() {
	printf '\x93NUMPY\1\0\x76\0%-117s\n%*s' "{'descr': $1, 'fortran_order': $2, 'shape': $3}" "$4" ''
}

seed_npy() {
	cp "$FIXTURES"/compat/format-1/*.npy "$1"
	npy "'>i2'" True '(2, 3)' 12 >"$1/fortran"
	npy "'<c8'" False '()' 8 >"$1/complex"
	npy "'|b1'" False '(2, 4)' 8 >"$1/bool"
	npy "[('id', '|u1'), ('', '|V3'), ('at', [('x', '<f8')], (2,))]" False '(1,)' 20 >"$1/records"
}

seed_numbers() {
	cp "$FIXTURES"/compat/format-1/*.{csv,tsv,txt} "$1"
	printf 'sep=;\nA title\n"id";x;y\n1;0.5;-inf\n\n2;1e3;0x1.8p3 # why\n' >"$1/table"
}

# journal_of FILE VERB-AND-OPTIONS -- COMMAND...: keeps the journal that the command writes.
journal_of() {
	local file=$1 options=()
	while shift && [[ $1 != -- ]]; do
		options+=("$1")
	done
	# shellcheck disable=SC2016 # for the inner shell
	"$BUILD_DIR/clrig" "${options[@]}" -- sh -c '"$@"; cp "$CLRIG_JOURNAL"/*.journal "$0"' \
		"$file" "${@:2}" >/dev/null 2>&1 || [[ -s $file ]]
}

seed_journal() {
	local tests=$BUILD_DIR/tests/programs
	journal_of "$1/capture" capture -o "$1/vectors" --no-confirm --chain 1..2 -- \
		"$tests/capture/app" "$FIXTURES/capture/kernels.cl" graph
	rm -r "$1/vectors"
	journal_of "$1/monitor" monitor -- "$tests/monitor/cases" leaks
}

seed_schedule() {
	cp "$FIXTURES"/{compat,schedule}/*.schedule "$1"
}

seed_suppressions() {
	printf '# theirs\nleak:driver.c:88\r\n*: lib*.so # all\narg-ra?e:run_[a-z]*\n' >"$1/rules"
}

seed_faults() {
	echo 'call=clFinish,nth=2,times=forever,error=CL_OUT_OF_RESOURCES+busy=3' >"$1/errors"
	echo 'call=clSetKernelArg,argument=dropped,error=-5,point=0123456789ab' >"$1/argument"
	echo 'terminate=device,occurrence=3+firmware=7,times=2+terminate=command' >"$1/device"
}
