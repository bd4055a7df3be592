// The page as a whole.

/**
 * @param {RigReport} report
 * @returns {Content[]}
 */
function drawRemarks({summaries = {}, notes}) {
	const text = Object.entries(summaries).filter(([key]) => !["code_coverage", "coverage", "stages"].includes(key)).map(([, lines]) => lines).join("");
	return [text && make("pre", "", text), notes.length > 0 && bullets(notes)].filter(Boolean);
}

/**
 * @param {RigReport} report
 * @param {HTMLElement} page
 * @returns {void}
 */
function drawPage(report, page) {
	const timelines = listTimelines(report), viewer = timelines.length ? drawTimelines(timelines, indexSourceLines(report)) : null;
	/** @type {[string, Content[]][]} */
	const parts = [
		["Findings", drawFindings(report, (timeline) => viewer?.show(timeline))],
		["Timeline", viewer ? [viewer.element] : []],
		["Latency", drawLatency(report)],
		["Coverage", drawCodeCoverage(report).concat(drawCoverage(report))],
		["Results", drawResults(report)],
		["Remarks", drawRemarks(report)],
	];
	const links = make("nav", "");

	page.replaceChildren(drawOverview(report), links);
	for (const [title, contents] of parts.filter((part) => part[1].length)) {
		const section = make("section", "", make("h2", "", title), ...contents), link = make("a", "", title);
		section.id = title.toLowerCase();
		link.href = `#${section.id}`;
		links.append(link);
		page.append(section);
	}
	viewer?.open();
}

addLaterResults(readReport()).then((report) => drawPage(report, /** @type {HTMLElement} */ (document.getElementById("page"))));
