// Where a timeline's spans go: in which row of their lane, and where along the axis.

/**
 * @typedef {{name: string, spans: {span: Span, row: number}[]}} LaneRows
 * @typedef {LaneRows & {top: number, rows: number}} LaneLayout
 * @typedef {{place: (time: number) => number, timeAt: (place: number) => number, length: number}} Axis
 */

const ROW_HEIGHT = 17;
const LANE_GAP = 5;
const MAX_ROWS = 3;

/**
 * @param {Span} span
 * @returns {boolean}
 */
function isMoment(span) {
	return span.kind === "finding" || span.kind === "switch";
}

/**
 * A span takes the first row that is free. The last row takes all that find none.
 * @param {Timeline} timeline
 * @returns {LaneRows[]}
 */
function assignRows(timeline) {
	const processes = [...new Set(timeline.lanes.map((lane) => lane.process))];
	/** @type {LaneRows[]} */
	const lanes = timeline.lanes.map(({name, process}) =>
		({name: processes.length > 1 ? `${processes.indexOf(process) + 1}: ${name}` : name, spans: []}));
	const rowEnds = lanes.map(() => Array(MAX_ROWS).fill(0));

	for (const span of timeline.spans) {
		const lane = lanes[span.lane], ends = rowEnds[span.lane];
		let row = 0;
		while (!isMoment(span) && row < MAX_ROWS - 1 && ends[row] > span.start)
			row++;
		ends[row] = Math.max(ends[row], span.end);
		lane.spans.push({span, row});
	}
	return lanes;
}

/**
 * Stacks the lanes that have a span in view, each as high as those spans need.
 * @param {LaneRows[]} lanes
 * @param {(span: Span) => boolean} isInView
 * @returns {LaneLayout[]}
 */
function stackLanes(lanes, isInView) {
	let bottom = 0;
	return lanes.flatMap(({name, spans: all}) => {
		const spans = all.filter(({span}) => isInView(span)), top = bottom;
		if (!spans.length)
			return [];
		const rows = spans.reduce((most, {row}) => Math.max(most, row + 1), 1);
		bottom += rows * ROW_HEIGHT + LANE_GAP;
		return [{name, spans, top, rows}];
	});
}

/**
 * @param {Timeline} timeline
 * @returns {Axis}
 */
function axisOfTime(timeline) {
	const length = timeline.spans.reduce((end, span) => Math.max(end, span.end), 1);
	return {place: (time) => time, timeAt: (place) => place, length};
}

/**
 * Each start and end gets the same room, which shows an interleaving whatever its pauses.
 * @param {Timeline} timeline
 * @returns {Axis}
 */
function axisOfOrder(timeline) {
	const times = Float64Array.from(new Set(timeline.spans.flatMap((span) => [span.start, span.end]))).sort();
	const places = new Map(Array.from(times, (time, i) => [time, i]));
	return {
		place: (time) => places.get(time) ?? 0,
		timeAt: (place) => times[Math.max(0, Math.min(times.length - 1, Math.round(place)))],
		length: Math.max(times.length - 1, 1),
	};
}
