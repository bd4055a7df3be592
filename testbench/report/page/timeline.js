// The section of timelines: choosing one, its controls, and its marked spans as a table.

/** @typedef {{title: string, timeline: Timeline}} TitledTimeline */

const MARKS_PER_PAGE = 12;
/** @type {Record<string, string>} */
const KIND_WORDS = {pending: "enqueued, until the host saw it end", command: "ran on the device", sync: "synchronisation"};
const LEGEND = [["request", "request"], ["call", "OpenCL call"], ["sync", "lock, wait or callback"], ["queue", "command"],
	["error", "returned an error"], ["involved", "took part"], ["fail", "failed"]];

/**
 * @param {RigReport} report
 * @returns {TitledTimeline[]} those with a failure first
 */
function listTimelines(report) {
	const runs = report.timelines ?? [];
	const all = runs.map((timeline, i) => ({title: runs.length > 1 ? `run ${i + 1}` : "the run", timeline}));

	for (const {name, findings} of report.results) {
		for (const {kind, where, timeline} of findings) {
			if (timeline)
				all.push({title: `${name}: ${kind}${where ? ` at ${where}` : ""}`, timeline});
		}
	}
	for (const {name, timeline} of report.results) {
		if (timeline)
			all.push({title: `${name}: a scenario that passed`, timeline});
	}
	return all.sort((a, b) => Number(!a.timeline.failure) - Number(!b.timeline.failure));
}

/**
 * @param {Span} span
 * @returns {string}
 */
function describeSpan(span) {
	const length = !isMoment(span) && span.end > span.start && duration(span.end - span.start);
	const ending = span.unfinished && (span.kind === "pending" ? "never waited for" : "did not return");
	return oneLine(`${span.name} (${[KIND_WORDS[span.kind] ?? span.kind, length, span.status && `status ${span.status}`, ending]
		.filter(Boolean).join(", ")})`);
}

/**
 * @param {Timeline} timeline
 * @returns {Content}
 */
function drawCut({cut, spans}) {
	const parts = [cut?.earlier && `${whole(cut.earlier)} earlier ones`, cut?.later && `${whole(cut.later)} after the first failure`];
	return cut && make("p", "warning toned", `This timeline was cut. It keeps ${counted(spans.length, "span")}, and leaves out ` +
		`${parts.filter(Boolean).join(" and ")}. Its grey parts are incomplete.`);
}

/**
 * @param {Timeline} timeline
 * @param {Map<string, string>} sourceLines
 * @returns {Content}
 */
function drawMarks({lanes, spans, failure}, sourceLines) {
	const marked = spans.filter((span) => span.mark), body = make("tbody", "");
	const pages = pager(body, MARKS_PER_PAGE, (span) => make("tr", "",
		make("td", "number", duration(span.start - (failure ?? marked[0]).start)),
		make("td", "lane", lanes[span.lane].name),
		make("td", `name toned ${span.mark === "failed" ? "fail" : "warning"}`, describeSpan(span)),
		make("td", "name", span.where && make("code", "", oneLine(span.where))),
		make("td", "name", make("code", "faint", sourceLines.get(span.where ?? "")))), marked);
	return marked.length > 0 && make("div", "marks", make("h3", "", failure ? "The failing interleaving" : "What took part"),
		table(["#After", "Lane", "What", "Where", "Source"], body), pages.bar);
}

/**
 * @returns {HTMLElement}
 */
function drawLegend() {
	return make("div", "bar", ...LEGEND.map(([colour, meaning]) => {
		const key = make("span", "key", meaning);
		key.style.setProperty("--tone", `var(--${colour})`);
		return key;
	}));
}

/**
 * @param {TitledTimeline[]} all at least one
 * @param {Map<string, string>} sourceLines
 * @returns {{element: HTMLElement, show: (timeline: Timeline) => void, open: () => void}}
 */
function drawTimelines(all, sourceLines) {
	const body = make("div", ""), toFailure = button("Failure", () => frame());
	const chosen = menu("Timeline", all.map(({title}) => oneLine(title)), () => open());
	const scale = menu("Axis", ["to scale in time", "in order of events"], () => refresh());
	/** @type {TimelineCanvas} */
	let canvas;

	/** @returns {void} */
	function frame() {
		const period = canvas.timeline.failure ?? canvas.timeline.cut;
		if (period)
			canvas.showPeriod(period);
		else
			canvas.showAll();
	}

	/** @returns {void} */
	function refresh() {
		const {timeline} = all[chosen.selectedIndex];
		const readout = make("p", "readout", "Point at a span to read it. Drag to pan; double-click, or hold Ctrl and scroll, to zoom.");
		canvas = new TimelineCanvas(timeline, (scale.selectedIndex ? axisOfOrder : axisOfTime)(timeline), (span) => {
			readout.textContent = visible(`${timeline.lanes[span.lane].name}: ${describeSpan(span)}${span.where ? ` at ${span.where}` : ""}`);
		});
		toFailure.disabled = !timeline.failure;
		body.replaceChildren(make("div", "", drawCut(timeline), canvas.element, drawLegend(), readout, drawMarks(timeline, sourceLines)));
		frame();
	}

	/** @returns {void} */
	function open() {
		scale.selectedIndex = all[chosen.selectedIndex].timeline.failure ? 1 : 0;
		refresh();
	}

	/** @param {Timeline} timeline @returns {void} */
	function show(timeline) {
		chosen.selectedIndex = all.findIndex((item) => item.timeline === timeline);
		open();
		body.parentElement?.scrollIntoView();
	}

	matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => canvas.draw());
	const controls = make("div", "bar", all.length > 1 && chosen, scale, button("Zoom in", () => canvas.zoom(0.5, 0.5)),
		button("Zoom out", () => canvas.zoom(2, 0.5)), button("All", () => canvas.showAll()), toFailure);
	return {element: make("div", "", controls, body), show, open};
}
