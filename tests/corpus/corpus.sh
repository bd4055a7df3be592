#!/usr/bin/env bash
# Lists the drivers of this folder, and writes them out as stand-alone C files. See README.md.
set -euo pipefail
shopt -s inherit_errexit
here=$(dirname "$0")

usage() {
	cat >&2 <<-END
		usage: corpus.sh list [correct | defective | STAGE]
		       corpus.sh source NAME
		       corpus.sh get NAME (style | about | stage | options | kinds)
		       corpus.sh write FOLDER [NAME]...
	END
	exit 2
}

die() {
	echo "corpus.sh: $*" >&2
	exit 2
}

list_correct() {
	basename -s .c "$here"/correct/*.c
}

# list_defects [STAGE]
list_defects() {
	awk -v stage="${1:-}" '
		$1 == "defect:" { name = $2 }
		$1 == "stage:" && (stage == "" || $2 == stage) { print name }' "$here"/defects/*.txt
}

list() {
	case ${1:-all} in
	all) list_correct && list_defects ;;
	correct) list_correct ;;
	defective) list_defects ;;
	*) list_defects "$1" | grep . || die "no defect has the stage $1" ;;
	esac
}

# The lines of a defect's entry, led by one for its style.
entry() {
	local file
	file=$(grep -lxF -- "defect: $1" "$here"/defects/*.txt) || die "no defect is named $1"
	echo "style: $(basename "$file" .txt)"
	awk -v name="$1" '$1 == "defect:" { inside = $2 == name } inside' "$file"
}

# A file of correct/, with the folder's headers in place of their #include lines.
flatten() {
	local line
	while IFS= read -r line; do
		if [[ $line =~ ^#include\ \"(.*)\"$ && -e $here/correct/${BASH_REMATCH[1]} ]]; then
			flatten "${BASH_REMATCH[1]}"
		else
			printf '%s\n' "$line"
		fi
	done <"$here/correct/$1"
}

get() {
	entry "$1" | sed -n "s/^$2: //p"
}

print_source() {
	local style
	if [[ -e $here/correct/$1.c ]]; then
		flatten "$1.c"
	else
		style=$(get "$1" style)
		awk -f "$here/apply.awk" <(entry "$1") <(flatten "$style.c")
	fi
}

write() {
	local folder=$1 names=("${@:2}") name text
	((${#names[@]})) || mapfile -t names < <(list)
	mkdir -p "$folder"
	for name in "${names[@]}"; do
		text=$(print_source "$name")
		printf '%s\n' "$text" >"$folder/$name.c"
	done
}

case ${1:-}:$# in
list:[12]) list "${@:2}" ;;
source:2) print_source "$2" ;;
get:3) [[ $3 =~ ^(style|about|stage|options|kinds)$ ]] || usage
	get "$2" "$3" ;;
write:1) usage ;;
write:*) write "${@:2}" ;;
*) usage ;;
esac
