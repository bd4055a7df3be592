# Turns the entries of a file of kernels into vectors. See README.md.
# usage: awk [-v for_pocl=1] -f vectors.awk /ABSOLUTE/FILE.cl

function or_else(key, text) {
	return key in entry ? entry[key] : text
}

function print_vector(variant, define) {
	print "---"
	print "clrig: 1"
	print "name: " variant "-" entry["name"]
	print "program: {source: '" FILENAME "', options: '" options " " define "'}"
	if ("types" in entry)
		print "types: {" entry["types"] "}"
	print "buffers:"
	if (!("in" in replaced))
		print "  in: {type: int, data: [" INPUT "], access: read}"
	if (!("out" in replaced))
		print "  out: {type: int, count: 16}"
	if ("buffer" in entry)
		print entry["buffer"]
	print "steps:"
	if ("before" in entry)
		print "  - " entry["before"]
	print "  - {kernel: " entry["name"] ", " or_else("launch", "global: 16, local: 8") ","
	print "     args: [" or_else("args", "in, out") "]}"
	print "expect: {buffers: {out: {data: [" entry["gives"] "]}}}"
}

BEGIN {
	INPUT = "3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3"
}

/^ \* options: / {
	options = substr($0, 13)
	next
}

/^ \* (defect|idiom): / {
	split("", entry)
	split("", replaced)
	is_defect = $2 == "defect:"
	entry["name"] = $3
	next
}

!("name" in entry) {
	next
}

/^ \* buffer: / {
	key = "buffer"
	replaced[substr($3, 1, length($3) - 1)] = 1
	entry[key] = entry[key] (entry[key] == "" ? "" : "\n") "  " substr($0, 12)
	next
}

/^ \* [a-z]+: / {
	key = substr($2, 1, length($2) - 1)
	entry[key] = substr($0, length(key) + 6)
}

/^ \*   / {
	entry[key] = entry[key] substr($0, 5)
}

/^ \*\// {
	if (for_pocl) {
		if (!("pocl" in entry))
			print_vector(is_defect ? "mended" : "idiom", "-DFIXED")
	} else if (is_defect) {
		print_vector("defect", "")
		print_vector("mended", "-DFIXED")
	} else {
		print_vector("idiom", "")
	}
	split("", entry)
}
