# awk -f apply.awk ENTRY SOURCE: prints the source with a defect's hunks applied. See README.md.

function trimmed(text) {
	sub(/^[ \t]+/, "", text)
	return text
}

function is_new(hunk, i) {
	return sign[hunk, i] == "+" || sign[hunk, i] == "!"
}

function fits(hunk, at,    i) {
	for (i = 1; i <= size[hunk]; i++)
		if (!is_new(hunk, i) && index(trimmed(source[at++]), trimmed(text[hunk, i])) != 1)
			return 0
	return 1
}

function locate(hunk,    at, found, places) {
	for (at = 1; at <= n_lines; at++)
		if (fits(hunk, at)) {
			found = at
			places++
		}
	if (places != 1) {
		printf "%s: hunk %d fits in %d places\n", name, hunk, places >"/dev/stderr"
		exit 2
	}
	return found
}

# Hunks are all located in the untouched source, so their order does not matter.
function apply(hunk, at,    i, line) {
	for (i = 1; i <= size[hunk]; i++) {
		line = is_new(hunk, i) ? text[hunk, i] : source[at]
		if (sign[hunk, i] == "!" || sign[hunk, i] == "*")
			line = line " /* guilty */"
		if (is_new(hunk, i))
			inserted[at] = inserted[at] line "\n"
		else
			output[at++] = sign[hunk, i] == "-" ? "" : line "\n"
	}
}

NR == FNR {
	if ($1 == "defect:")
		name = $2
	else if ($1 == "about:")
		about = substr($0, length("about: ") + 1)
	else if ($0 == "@@")
		n_hunks++
	else if (n_hunks && $0 != "") {
		sign[n_hunks, ++size[n_hunks]] = substr($0, 1, 1)
		text[n_hunks, size[n_hunks]] = substr($0, 2)
	}
	next
}

# Blank lines travel with the line before them, so that hunks can pass over them.
$0 == "" {
	gap[n_lines] = gap[n_lines] "\n"
	next
}

{
	source[++n_lines] = $0
	output[n_lines] = $0 "\n"
}

END {
	for (hunk = 1; hunk <= n_hunks; hunk++)
		apply(hunk, locate(hunk))
	printf "/* Defective on purpose: %s */\n", about
	for (at = 1; at <= n_lines + 1; at++)
		printf "%s%s%s", inserted[at], output[at], gap[at]
}
