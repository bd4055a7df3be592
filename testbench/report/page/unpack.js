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

/**
 * @param {string} text
 * @returns {any}
 */
function unpack(text) {
	return JSON.parse(text,
		(_, value) => Array.isArray(value?.labels) && Array.isArray(value.numbers) ? unpackTimeline(value) : value);
}

/** @returns {RigReport} */
function readReport() {
	return unpack(document.getElementById("report")?.textContent ?? "");
}

/**
 * @param {RigReport} report
 * @returns {Promise<RigReport>}
 */
async function addLaterResults(report) {
	if (!report.later_results)
		return report;
	const bytes = Uint8Array.from(atob(report.later_results), (character) => character.charCodeAt(0));
	const inflater = new (/** @type {any} */ (window).DecompressionStream)("deflate");
	const text = await new Response(new Response(bytes).body?.pipeThrough(inflater)).text();
	return {...report, results: report.results.concat(unpack(text))};
}
