// Reading the report that html.c has put into the page.

/**
 * Undoes pack_timeline().
 * @param {PackedTimeline} packed
 * @returns {Timeline}
 */
function unpackTimeline({labels, numbers, ...timeline}) {
	const spans = [];
	for (let i = 0, start = 0; i < numbers.length; i += 4) {
		start += numbers[i + 2];
		spans.push({...labels[numbers[i + 1]], lane: numbers[i], start, end: start + numbers[i + 3]});
	}
	return {...timeline, spans};
}

/** @returns {RigReport} */
function readReport() {
	return JSON.parse(document.getElementById("report")?.textContent ?? "",
		(_, value) => Array.isArray(value?.labels) && Array.isArray(value.numbers) ? unpackTimeline(value) : value);
}
