// One timeline on a canvas, which draws only what is in view.

const RULER_HEIGHT = 22;
const LEAST_LABEL_WIDTH = 24;
const TICK_SPACING = 110;
/** @type {Record<string, string>} */
const KIND_COLOURS = {request: "request", call: "call", sync: "sync", callback: "sync", pending: "queue", command: "queue"};

class TimelineCanvas {
	/**
	 * @param {Timeline} timeline
	 * @param {Axis} axis
	 * @param {(span: Span) => void} onPoint
	 */
	constructor(timeline, axis, onPoint) {
		this.timeline = timeline;
		this.axis = axis;
		this.allLanes = assignRows(timeline);
		/** @type {LaneLayout[]} those with a span in view */
		this.lanes = [];
		this.from = 0;
		this.to = axis.length;
		this.gutter = 0;
		this.width = 1;
		/** @type {Map<string, string>} */
		this.colours = new Map();
		this.canvas = make("canvas", "");
		this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));

		this.filler = make("div", "");
		this.scroller = make("div", "scroller", this.filler);
		this.scroller.tabIndex = 0;
		this.scroller.setAttribute("aria-label", "Timeline. The left and right keys pan, and + and - zoom.");
		this.element = make("div", "plot", this.scroller, this.canvas);
		this.listen(onPoint);
	}

	/** @param {(span: Span) => void} onPoint @returns {void} */
	listen(onPoint) {
		const {scroller} = this;
		/** @param {MouseEvent} event @returns {number} */
		const xOf = (event) => event.clientX - scroller.getBoundingClientRect().left;
		let lastX = 0;

		/** @param {PointerEvent} event @returns {void} */
		const point = (event) => {
			const span = this.spanAt(xOf(event), event.clientY - scroller.getBoundingClientRect().top);
			if (event.buttons && event.type === "pointermove")
				this.pan((lastX - event.clientX) / this.width);
			else if (span)
				onPoint(span);
			lastX = event.clientX;
		};
		// The height follows the lanes in view, so a drag may find itself outside.
		scroller.addEventListener("pointerdown", ({pointerId}) => scroller.setPointerCapture(pointerId));
		scroller.addEventListener("pointerdown", point);
		scroller.addEventListener("pointermove", point);
		scroller.addEventListener("dblclick", (event) => this.zoom(1 / 3, (xOf(event) - this.gutter) / this.width));
		scroller.addEventListener("wheel", (event) => {
			if (!event.ctrlKey && !event.metaKey)
				return;
			event.preventDefault();
			this.zoom(Math.exp(event.deltaY / 300), (xOf(event) - this.gutter) / this.width);
		}, {passive: false});
		scroller.addEventListener("keydown", ({key}) => {
			if (key === "ArrowLeft" || key === "ArrowRight")
				this.pan(key === "ArrowLeft" ? -0.2 : 0.2);
			else if (key === "+" || key === "=" || key === "-")
				this.zoom(key === "-" ? 2 : 0.5, 0.5);
		});
		scroller.addEventListener("scroll", () => this.draw());
		new ResizeObserver(() => this.draw()).observe(scroller);
	}

	/** @param {number} from @param {number} length @returns {void} */
	view(from, length) {
		const kept = Math.min(Math.max(length, 8), this.axis.length * 1.04), slack = kept * 0.02;
		this.from = Math.max(-slack, Math.min(from, this.axis.length + slack - kept));
		this.to = this.from + kept;
		this.lanes = stackLanes(this.allLanes, (span) => this.axis.place(span.end) >= this.from && this.axis.place(span.start) <= this.to);
		this.filler.style.height = `${this.lanes.reduce((height, {rows}) => height + rows * ROW_HEIGHT + LANE_GAP, RULER_HEIGHT)}px`;
		this.draw();
	}

	/** @param {number} factor @param {number} anchor the share of the width that stays put @returns {void} */
	zoom(factor, anchor) {
		const length = this.to - this.from;
		this.view(this.from + length * anchor * (1 - factor), length * factor);
	}

	/** @param {number} share of the width @returns {void} */
	pan(share) {
		this.view(this.from + share * (this.to - this.from), this.to - this.from);
	}

	/** @returns {void} */
	showAll() {
		this.view(0, Infinity);
	}

	/** @param {Period} period @returns {void} */
	showPeriod(period) {
		const start = this.axis.place(period.start), end = this.axis.place(period.end);
		const margin = Math.max((end - start) / 10, 16);
		this.view(start - margin, end - start + 2 * margin);

		const failed = this.lanes.find(({spans}) => spans.some(({span}) => span.mark === "failed"));
		if (failed)
			this.scroller.scrollTop = failed.top - this.scroller.clientHeight / 2;
	}

	/** @param {number} time @returns {number} */
	xAt(time) {
		const x = (this.axis.place(time) - this.from) / (this.to - this.from) * this.width;
		return this.gutter + Math.max(-10, Math.min(x, this.width + 10));
	}

	/** @param {number} x @param {number} y @returns {Span | undefined} */
	spanAt(x, y) {
		const depth = y + this.scroller.scrollTop - RULER_HEIGHT;
		const lane = this.lanes.find(({top, rows}) => depth >= top && depth < top + rows * ROW_HEIGHT);
		const near = lane?.spans.filter(({span, row}) => (isMoment(span) || row === Math.floor((depth - lane.top) / ROW_HEIGHT)) &&
			x >= this.xAt(span.start) - 2 && x <= this.xAt(span.end) + 2) ?? [];
		return (near.find(({span}) => isMoment(span)) ?? near.pop())?.span;
	}

	/** @param {string} name of a variable of the style sheet @returns {void} */
	setColour(name) {
		const colour = this.colours.get(name) ?? getComputedStyle(this.canvas).getPropertyValue(`--${name}`);
		this.colours.set(name, colour);
		this.pen.fillStyle = colour;
	}

	/** @param {string} colour @param {number} left @param {number} right @param {number} opacity @returns {void} */
	tint(colour, left, right, opacity) {
		this.setColour(colour);
		this.pen.globalAlpha = opacity;
		this.pen.fillRect(left, 0, right - left, this.scroller.clientHeight);
		this.pen.globalAlpha = 1;
	}

	/** @param {Span} span @param {number} y @param {number} left @param {number} right @returns {void} */
	drawSpan(span, y, left, right) {
		const {pen} = this, start = Math.max(left, this.gutter) + 3, failed = span.mark === "failed";
		const width = Math.max(right - left - 1, span.mark ? 3 : 1);

		this.setColour(failed ? "fail" : span.mark ? "involved" : KIND_COLOURS[span.kind] ?? "request");
		pen.fillRect(left, y, width, ROW_HEIGHT - 1);
		if (span.status) {
			this.setColour("error");
			pen.fillRect(left, y + ROW_HEIGHT - 4, Math.max(width, 3), 3);
		}
		if (right - start < LEAST_LABEL_WIDTH)
			return;
		pen.save();
		pen.beginPath();
		pen.rect(start, y, right - start - 3, ROW_HEIGHT);
		pen.clip();
		this.setColour(failed ? "paper" : "ink");
		pen.fillText(visible(oneLine(span.name.replace(/^(cl(Enqueue)?(?=[A-Z])|pthread_)/, ""))), start, y + ROW_HEIGHT / 2);
		pen.restore();
	}

	/** @param {Span} span @param {number} y @param {number} height @returns {void} */
	drawMoment(span, y, height) {
		const {pen} = this, x = this.xAt(span.start);
		this.setColour(span.mark === "failed" ? "fail" : span.mark ? "warning" : "faint");
		pen.fillRect(x - 1, y, 2, height);
		pen.beginPath();
		pen.moveTo(x - 6, y - 3);
		pen.lineTo(x + 6, y - 3);
		pen.lineTo(x, y + 6);
		pen.fill();
	}

	/** @param {LaneLayout} lane @param {number} y @returns {void} */
	drawLane(lane, y) {
		const {pen} = this, height = lane.rows * ROW_HEIGHT, painted = Array(MAX_ROWS).fill(-1);

		for (const {span, row} of lane.spans) {
			const right = this.xAt(span.end);
			if (span.mark || isMoment(span) || Math.floor(right) === painted[row] && right - this.xAt(span.start) < 1)
				continue;
			painted[row] = Math.floor(right);
			this.drawSpan(span, y + row * ROW_HEIGHT, this.xAt(span.start), right);
		}
		for (const {span, row} of lane.spans.filter((item) => item.span.mark && !isMoment(item.span)))
			this.drawSpan(span, y + row * ROW_HEIGHT, this.xAt(span.start), this.xAt(span.end));
		for (const {span} of lane.spans.filter((item) => isMoment(item.span)))
			this.drawMoment(span, y, height);
		this.setColour("panel");
		pen.fillRect(0, y - 3, this.gutter, height + LANE_GAP);
		this.setColour("rule");
		pen.fillRect(0, y + height + 1, this.gutter + this.width, 1);
		this.setColour(lane.spans.some(({span}) => span.mark === "failed") ? "fail" : "ink");
		pen.fillText(lane.name, 6, y + ROW_HEIGHT / 2, this.gutter - 10);
	}

	/** Times count from the left edge, whose own time stands in the corner. @returns {void} */
	drawRuler() {
		const {pen, axis} = this, origin = axis.timeAt(Math.max(this.from, 0));
		this.setColour("panel");
		pen.fillRect(0, 0, this.gutter + this.width, RULER_HEIGHT - 3);
		this.setColour("faint");
		pen.fillText(`at ${duration(origin, 5)}`, 6, 10);
		for (let x = TICK_SPACING / 2; x < this.width - TICK_SPACING / 2; x += TICK_SPACING) {
			pen.fillRect(this.gutter + x, 3, 1, RULER_HEIGHT - 6);
			pen.fillText(`+${duration(axis.timeAt(this.from + x / this.width * (this.to - this.from)) - origin, 5)}`, this.gutter + x + 4, 10);
		}
	}

	/** @returns {void} */
	draw() {
		const {canvas, pen, scroller: {clientWidth, clientHeight, scrollTop}, timeline: {failure, cut}} = this;
		this.gutter = clientWidth < 500 ? 76 : 116;
		this.width = Math.max(clientWidth - this.gutter, 1);
		this.colours.clear();
		canvas.width = clientWidth * devicePixelRatio;
		canvas.height = clientHeight * devicePixelRatio;
		canvas.style.width = `${clientWidth}px`;
		pen.scale(devicePixelRatio, devicePixelRatio);
		pen.font = "12px system-ui, sans-serif";
		pen.textBaseline = "middle";
		if (cut?.earlier)
			this.tint("faint", 0, this.xAt(cut.start), 0.25);
		if (cut?.later)
			this.tint("faint", this.xAt(cut.end), clientWidth, 0.25);
		if (failure)
			this.tint("fail", this.xAt(failure.start) - 1, this.xAt(failure.end) + 1, 0.14);
		for (const lane of this.lanes) {
			const y = RULER_HEIGHT + lane.top - scrollTop;
			if (y < clientHeight && y + lane.rows * ROW_HEIGHT > 0)
				this.drawLane(lane, y);
		}
		this.drawRuler();
	}
}
