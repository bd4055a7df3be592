// The lines and branches that were reached, and each file's source with them marked.

const FILES_PER_PAGE = 25;
const FILES_OPENED = 3;

/**
 * Rounded down, so that only all is 100%.
 * @param {CoverageCount} count
 * @returns {HTMLElement}
 */
function drawShare({hit, total}) {
	return make("td", `number toned ${hit < total ? "warning" : "pass"}`,
		total > 0 && `${Math.floor(1000 * hit / total) / 10}% (${whole(hit)} of ${whole(total)})`);
}

/**
 * @param {CoveredFile} file
 * @returns {Map<number, string[]>} for each line, what its decisions never did
 */
function describeMissedBranches({reached, unreached}) {
	/** @type {Map<number, Branch[]>} */
	const lines = new Map();
	/** @type {Map<number, string[]>} */
	const remarks = new Map();
	/** @param {Branch} branch @returns {string} */
	const place = ({column, ordinal}) => `${column} ${ordinal}`;

	for (const branch of reached.branches.concat(unreached.branches))
		lines.set(branch.line, [...lines.get(branch.line) ?? [], branch]);
	for (const branch of unreached.branches) {
		const decisions = [...new Set(lines.get(branch.line)?.sort((a, b) => a.column - b.column || a.ordinal - b.ordinal).map(place))];
		const which = decisions.length > 1 ? `condition ${decisions.indexOf(place(branch)) + 1} of ${decisions.length} is ` : "";
		remarks.set(branch.line, [...remarks.get(branch.line) ?? [], `${which}never ${branch.outcome}`]);
	}
	return remarks;
}

/**
 * @param {CoveredFile} file
 * @returns {HTMLElement}
 */
function drawAnnotatedSource(file) {
	const reached = new Set(file.reached.lines), unreached = new Set(file.unreached.lines);
	const missed = describeMissedBranches(file), listing = make("pre", "");

	file.source.forEach((text, i) => {
		const number = file.first + i, remark = unreached.has(number) ? "not reached" : missed.get(number)?.join("; ");
		const state = unreached.has(number) ? "unreached" : remark ? "partly" : reached.has(number) ? "reached" : "";
		const line = make("span", state, text.replace(/\t/g, "    "), remark && make("em", "", remark));
		line.dataset.line = String(number);
		listing.append(line);
	});

	const gaps = /** @type {HTMLElement[]} */ ([...listing.querySelectorAll(":not(.unreached) + .unreached, .unreached:first-child, .partly")]);
	let next = 0;
	return make("div", "source annotated",
		gaps.length > 0 && button("Next gap", () => gaps[next++ % gaps.length].scrollIntoView({block: "center"})), listing);
}

/**
 * Its source is drawn only once it is opened.
 * @param {CoveredFile} file
 * @param {boolean} isOpen
 * @returns {HTMLElement}
 */
function drawCoveredFile(file, isOpen) {
	const details = make("details", "", make("summary", "", make("code", "", oneLine(file.file))));
	/** @returns {void} */
	const fill = () => { if (details.open && details.children.length === 1) details.append(drawAnnotatedSource(file)); };

	details.open = isOpen;
	details.addEventListener("toggle", fill);
	fill();
	return make("tr", "", make("td", "name listing", details), drawShare(file.lines), drawShare(file.branches), drawShare(file.functions));
}

/**
 * @param {RigReport} report
 * @returns {Content[]}
 */
function drawCodeCoverage({code_coverage: coverage}) {
	if (!coverage?.files.length)
		return [];

	/** @param {CoverageCounts} counts @returns {number} */
	const missed = ({lines, branches}) => lines.total - lines.hit + branches.total - branches.hit;
	const files = [...coverage.files].sort((a, b) => missed(b) - missed(a)), body = make("tbody", "");
	const pages = pager(body, FILES_PER_PAGE, (file) => drawCoveredFile(file, files.slice(0, FILES_OPENED).includes(file)), files);
	/** @type {[string, CoverageCounts | undefined][]} */
	const parts = [["Kernels", coverage.kernels], ["Driver", coverage.driver]];
	const columns = ["#Lines", "#Branches", "#Functions"];

	return [make("h3", "", "Lines and branches"), table(["", ...columns], make("tbody", "", ...parts.map(([name, counts]) => counts &&
		make("tr", "", make("td", "", name), drawShare(counts.lines), drawShare(counts.branches), drawShare(counts.functions))))),
	table(["File", ...columns], body), pages.bar];
}
