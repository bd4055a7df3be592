// The JSON report, as docs/reports.md and docs/page.md describe it.

/**
 * @typedef {{file: string, line: number, first: number, lines: string[]}} Quote
 * @typedef {{shape: number[], step: number[], expected: string[], actual: string[], cells: string[]}} Picture
 * @typedef {{name: string, kind: string, process: number}} Lane
 * @typedef {{start: number, end: number}} Period
 * @typedef {Period & {lane: number, kind: string, name: string, where?: string, status?: string,
 *   mark?: string, unfinished?: boolean}} Span
 * @typedef {{lanes: Lane[], spans: Span[], failure?: Period,
 *   cut?: Period & {earlier: number, later: number}}} Timeline
 * @typedef {Omit<Timeline, "spans"> & {labels: Omit<Span, "lane" | "start" | "end">[],
 *   numbers: number[]}} PackedTimeline
 * @typedef {{kind: string, severity: string, blame: string, message: string, count: number,
 *   detail?: string, hint?: string, where?: string, rerun?: string, source?: Quote[],
 *   picture?: Picture, timeline?: Timeline}} Finding
 * @typedef {{name: string, file: ?string, verdict: string, reason?: string, seconds: number,
 *   runs: number, findings: Finding[], timeline?: Timeline, covered?: string[],
 *   left_out?: string[]}} Result
 * @typedef {{workload: string, status: string, size: string, concurrency: string,
 *   requests: number}} Cell
 * @typedef {{hit: number, reachable: number, cells: Cell[], holes: Cell[]}} SizeCells
 * @typedef {{hit: number, total: number}} CoverageCount
 * @typedef {{lines: CoverageCount, branches: CoverageCount, functions: CoverageCount}} CoverageCounts
 * @typedef {{line: number, column: number, ordinal: number, outcome: string}} Branch
 * @typedef {{lines: number[], branches: Branch[]}} CodePoints
 * @typedef {CoverageCounts & {file: string, reached: CodePoints, unreached: CodePoints,
 *   first: number, source: string[]}} CoveredFile
 * @typedef {{kernels?: CoverageCounts, driver?: CoverageCounts, files: CoveredFile[]}} CodeCoverage
 * @typedef {{passed: number, failed: number, skipped: number, errors: number, runs: number}} Totals
 * @typedef {{verb: string, verdict: string, seed: string, strict: boolean, interrupted: boolean,
 *   partial?: boolean, seconds: number, totals: Totals, notes: string[], unchecked: string[],
 *   results: Result[], timelines?: Timeline[], histogram?: Record<string, number>,
 *   coverage?: SizeCells, code_coverage?: CodeCoverage,
 *   summaries?: Record<string, string>, command?: string, started?: string, later_results?: string,
 *   devices?: {name: string, platform: string}[], device?: string, limits?: string[]}} RigReport
 * @typedef {Node | string | null | undefined | false} Content
 */
