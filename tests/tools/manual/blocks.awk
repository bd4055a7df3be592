# Writes each fenced block of a Markdown page to the file FOLDER/LINE.LANGUAGE, LINE being the
# fence's, and prints "PATH NAME" for it. NAME is there if the text above ends with "`NAME`:".

/^ *```/ && path {
	close(path)
	path = above = ""
	next
}

match($0, /^ *```/) {
	indent = RLENGTH - 3
	language = substr($0, RLENGTH + 1)
	path = folder "/" FNR "." (language == "" ? "text" : language)
	printf "" >path
	print path, match(above, /`[^` ]+`:$/) ? substr(above, RSTART + 1, RLENGTH - 3) : ""
	next
}

path {
	print substr($0, indent + 1) >path
}

!path && NF {
	above = $0
}
