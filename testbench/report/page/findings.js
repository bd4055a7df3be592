// The findings, errors first. Those that say the same are shown once.

/** @typedef {{finding: Finding, results: Result[]}} FindingGroup */

const FINDINGS_PER_PAGE = 20;

/**
 * @param {Result[]} results
 * @returns {FindingGroup[]}
 */
function groupFindings(results) {
	/** @type {Map<string, FindingGroup>} */
	const groups = new Map();
	for (const result of results) {
		for (const finding of result.findings) {
			const key = [finding.severity, finding.kind, finding.message, finding.detail].join("\0");
			const group = groups.get(key) ?? {finding, results: []};
			group.results.push(result);
			groups.set(key, group);
		}
	}
	const all = [...groups.values()];
	return all.filter((group) => group.finding.severity === "error")
		.concat(all.filter((group) => group.finding.severity !== "error"));
}

/**
 * @param {Quote} quote
 * @returns {HTMLElement}
 */
function drawQuote(quote) {
	const lines = quote.lines.map((text, i) => {
		const line = make("span", quote.first + i === quote.line ? "blamed" : "", text.replace(/\t/g, "    "));
		line.dataset.line = String(quote.first + i);
		return line;
	});
	return make("div", "source", make("code", "faint", oneLine(`${quote.file}:${quote.line}`)), make("pre", "", ...lines));
}

/**
 * @param {RigReport} report
 * @returns {Map<string, string>} the text of each `file:line` that a finding quotes
 */
function indexSourceLines({results}) {
	const quotes = results.flatMap(({findings}) => findings.flatMap(({source = []}) => source));
	return new Map(quotes.flatMap(({file, first, lines}) => lines.map((text, i) => [`${file}:${first + i}`, text.trim()])));
}

/**
 * @param {FindingGroup} group
 * @param {(timeline: Timeline) => void} showTimeline
 * @returns {HTMLElement}
 */
function drawFinding({finding, results}, showTimeline) {
	const {timeline, source = []} = finding, [result] = results;
	/** @type {[string, Content][]} */
	const fields = [
		["hint", finding.hint],
		["where", finding.where && make("code", "", oneLine(finding.where))],
		["seen", finding.count > 1 && counted(finding.count, "time")],
		["also in", results.length > 1 && listNames(results.slice(1).map(({name}) => name))],
		["rerun", finding.rerun && make("code", "command", finding.rerun)],
	];

	return make("article", `finding ${finding.severity === "error" ? "fail" : "warning"}`,
		make("h3", "", make("span", "badge", finding.kind), " ", oneLine(finding.message)),
		make("p", "faint", `${finding.severity} in ${oneLine(result.name)}`, result.file && ` (${oneLine(result.file)})`,
			finding.blame !== "unknown" && `; blame: ${finding.blame}`),
		...source.map(drawQuote),
		finding.picture && drawPicture(finding.picture),
		finding.detail && make("pre", "", finding.detail.replace(/\r\n/g, "\n")),
		definitions(fields),
		timeline && button("Show its timeline", () => showTimeline(timeline)));
}

/**
 * @param {RigReport} report
 * @param {(timeline: Timeline) => void} showTimeline
 * @returns {Content[]}
 */
function drawFindings(report, showTimeline) {
	const groups = groupFindings(report.results), list = make("div", "");
	if (!groups.length)
		return [];

	const pages = pager(list, FINDINGS_PER_PAGE, (group) => drawFinding(group, showTimeline), groups);
	const search = searchBox((words) => pages.show(groups.filter(({finding, results}) =>
		`${finding.kind} ${finding.message} ${finding.where ?? ""}`.toLowerCase().includes(words) ||
		results.some((result) => result.name.toLowerCase().includes(words)))));
	return [groups.length > NAMES_LISTED && make("div", "bar", search), list, pages.bar];
}
