# True if a trace keeps the Trace Event format's rules, and Perfetto's that a track's slices nest.
def nests:
	reduce sort_by(.ts)[] as $slice ({ends: [], good: true};
		(.ends |= map(select(. > $slice.ts)))
		| .good = (.good and all(.ends[]; . >= $slice.ts + $slice.dur))
		| .ends += [$slice.ts + $slice.dur]) | .good;

.traceEvents
| (map(select(.name == "thread_name") | {key: "\(.pid) \(.tid)", value: .args.name}) | from_entries) as $tracks
| length > 0
	and all(.[]; (.name | type) == "string" and ([.pid, .tid, .ts] | all(type == "number" and . >= 0)))
	and all(.[]; .ph == "M" or (.ph == "i" and .s == "t") or (.ph == "X" and .dur > -1e-9))
	and all(.[] | select(.ph != "M"); $tracks["\(.pid) \(.tid)"])
	and (map(select(.ph == "X")) | group_by(.tid) | all(nests))
