# Prints each way in which a report on one file of kernels differs from that file's entries and
# marks. See README.md.
# usage: jq -r --rawfile source FILE.cl --rawfile header window.h --arg file FILE.cl -f judge.jq

# Each line of a file, with its place and the entry that it follows.
def lines($text; $name):
	foreach ($text | split("\n"))[] as $line ({number: 0};
		.number += 1
		| .entry = (($line | capture("^ \\* (defect|idiom): (?<name>\\w+)").name) // .entry);
		{entry, place: "\($name):\(.number)", text: $line});

def fields:
	(.text | capture("^ \\* (?<key>\\w+): (?<value>.*)")) + {entry};

def marks:
	(.text | capture("/\\* (?<key>guilty|named)(: (?<name>\\w+))? \\*/")) as $mark
	| {key: $mark.key, value: .place, entry: ($mark.name // .entry)};

# Maps each entry's name to its keys, each of which has a list of values.
def entries:
	reduce (lines($source; $file), lines($header; "window.h") | fields, marks) as $item ({};
		if $item.entry then .[$item.entry][$item.key] += [$item.value] else . end);

def places:
	[scan("\\w+\\.(?:cl|h):\\d+")];

def complaints_about_finding($entry):
	(.where // "" | places[0]) as $where
	| ([.where, .sides, .detail] | join("\n") | places) as $named
	| (select(.blame != "firmware") | "blames \(.blame)"),
	  (select($where | IN($entry.guilty[]) | not) | "is at \($where), which is not guilty"),
	  (select(($entry.guilty | length) == 2 and .kind == "data-race")
	   | $entry.guilty[] | select(IN($named[]) | not) | "lacks the side \(.)"),
	  ($entry.named[]? | select(IN($named[]) | not) | "does not name \(.)"),
	  (.message as $message | $entry.says[]? | . as $pattern
	   | select($message | test($pattern) | not) | "says \"\($message)\", not /\(.)/");

def complaints($entry; $variant):
	[select($variant != "mended") | ("error", "warning") as $severity
	 | $entry[$severity][]? | "\($severity): \(.)"] as $expected
	| [.findings[] | "\(.severity): \(.kind)"] as $found
	| if $found != $expected then
		"gives \($found), not \($expected): \([.findings[] | "\(.where): \(.message)"])"
	  elif .verdict != (if $variant == "defect" and $entry.error then "fail" else "pass" end) then
		"has the verdict \(.verdict)"
	  else
		.findings[] | complaints_about_finding($entry)
	  end;

entries as $entries
| (.results | INDEX(.name)) as $results
| $entries | to_entries[] | select(.value.defect or .value.idiom) | .value as $entry
| (if $entry.defect then "defect", "mended" else "idiom" end) as $variant
| "\($variant)-\(.key)" as $name
| $results[$name] | if . then complaints($entry; $variant) else "did not run" end
| "\($name) \(.)"
