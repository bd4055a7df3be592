// What the run tried, apart from code, and what it did not check.

/**
 * @param {SizeCells} coverage
 * @returns {Content[]}
 */
function drawCells({cells, holes, hit, reachable}) {
	const all = cells.concat(holes);
	/** @param {string} name @returns {number} */
	const least = (name) => (parseInt(name, 10) || 0) * (/^\d+K/.test(name) ? 2 ** 10 : /^\d+M/.test(name) ? 2 ** 20 : 1);
	/** @param {string[]} names @returns {string[]} */
	const bins = (names) => [...new Set(names)].sort((a, b) => least(a) - least(b));
	const sizes = bins(all.map((cell) => cell.size)), levels = bins(all.map((cell) => cell.concurrency));
	const rows = [...new Set(all.map((cell) => `${cell.workload}, ${cell.status}`))].flatMap((name) => levels.map((level, i) =>
		make("tr", "", make("td", "", !i && name), make("td", "number", level), ...sizes.map((size) => {
			const found = all.find((cell) => `${cell.workload}, ${cell.status}` === name && cell.concurrency === level && cell.size === size);
			return make("td", `number ${!found ? "" : found.requests ? "hit" : "hole"}`, found && (found.requests ? whole(found.requests) : "hole"));
		}))));

	return [make("h3", "", "Sizes and concurrency"),
		make("p", "", `${hit} of ${counted(reachable, "cell")} were hit. Each counts the requests of so many elements; an empty one cannot be reached.`),
		table(["Workload, status", "#In flight", ...sizes.map((size) => `#${size}`)], make("tbody", "", ...rows))];
}

/**
 * @param {Result[]} stages
 * @returns {Content}
 */
function drawStages(stages) {
	/** @param {string[] | undefined} phrases @returns {HTMLElement} */
	const cell = (phrases) => make("td", "name", make("ul", "", ...(phrases ?? []).map((phrase) => make("li", "", phrase))));
	return table(["Stage", "Verdict", "Covered", "Left out"], make("tbody", "", ...stages.map((stage) =>
		make("tr", "", make("td", "", stage.name), drawVerdict(stage), cell(stage.covered), cell(stage.left_out)))));
}

/**
 * @param {Result[]} results
 * @returns {Content[]}
 */
function drawFolders(results) {
	const verdicts = ["pass", "fail", "skip", "error"], body = make("tbody", "");
	/** @type {Map<string, number[]>} */
	const folders = new Map();

	for (const {file, verdict, runs} of results) {
		if (!file)
			continue;
		const name = file.slice(0, file.lastIndexOf("/") + 1) || "./", counts = folders.get(name) ?? [0, 0, 0, 0, 0];
		counts[verdicts.indexOf(verdict)]++;
		counts[verdicts.length] += runs;
		folders.set(name, counts);
	}
	const pages = pager(body, 25, ([name, counts]) =>
		make("tr", "", make("td", "name", oneLine(name)), ...counts.map((count) => make("td", "number", whole(count)))), [...folders]);
	return folders.size ? [make("h3", "", "Folders"), table(["Folder", "#Passed", "#Failed", "#Skipped", "#Errors", "#Runs"], body), pages.bar] : [];
}

/**
 * @param {RigReport} report
 * @returns {Content[]}
 */
function drawCoverage({coverage, results, unchecked, limits = []}) {
	const stages = results.filter((result) => result.covered);
	const covered = coverage ? drawCells(coverage) : stages.length ? [make("h3", "", "Stages"), drawStages(stages)] : drawFolders(results);
	const leftOut = unchecked.filter((sentence) => !limits.includes(sentence));
	return [...covered, ...(leftOut.length ? [make("h3", "", "Not checked in this run"), bullets(leftOut)] : []),
		...(limits.length ? [make("details", "", make("summary", "", "Limits of every run"), bullets(limits))] : [])];
}
