// The top of the page: the verdict, and what was run, where and when.

/**
 * A report that an earlier release stored has no command and no date.
 * @param {RigReport} report
 * @returns {HTMLElement}
 */
function drawFacts({command, started, devices = [], device, results}) {
	const names = devices.map(({name, platform}) => `${name} (${platform})`).concat(device ?? []);
	const files = [...new Set(results.flatMap(({file}) => file ?? []))];

	return definitions([
		["command", command && make("code", "command", command)],
		["files", listNames(files)],
		["device", listNames([...new Set(names)])],
		["date", started?.replace("T", " ").replace("Z", " UTC")],
	]);
}

/**
 * @param {RigReport} report
 * @returns {HTMLElement}
 */
function drawOverview(report) {
	const {passed, failed, skipped, errors, runs} = report.totals;
	const warnings = report.results.reduce((sum, {findings}) => sum + findings.filter((finding) => finding.severity === "warning").length, 0);
	const shortfall = report.interrupted ? "This report is partial: the run was interrupted."
		: report.partial ? "This report is partial: part of the run is missing."
		: !report.results.length && "There was nothing to run.";

	return make("header", report.verdict,
		make("h1", "", make("span", "badge", report.verdict.toUpperCase()), ` clrig ${report.verb}`),
		make("p", "", `${whole(passed)} passed, ${whole(failed)} failed, ${whole(skipped)} skipped, ${counted(errors, "error")}`,
			warnings > 0 && `, ${counted(warnings, "warning")}`,
			make("span", "faint", ` (${counted(runs, "run")}, ${duration(report.seconds * 1e9)}, seed ${report.seed}${report.strict ? ", strict" : ""})`)),
		shortfall && make("p", "banner error", shortfall),
		drawFacts(report));
}
