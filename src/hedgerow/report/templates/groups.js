// The tables of clusters, columns, odd nodes and roles.

const steadiness = (value) => (value >= 0.8 ? "stable" : value >= 0.6 ? "fairly stable" : "unstable");
const sizeCell = (size) => [whole(size), small(percent(size / N.count))];

function outcomeColumn(rates) {
  const words = ({ of, words }) => (A.outcome.kind === "shares" && words ? `${of}: ${words}` : words);
  return rates && { head: outcomeHead(), kind: "n", cell: (at) => [words(rates.groups[at]), small(rates.groups[at].interval)] };
}

function levelNote({ count }) {
  if (state.level === chosenLevel || !A.trust.structured) return A.trust.verdict;
  const stability = A.trust.level_stability[count], own = A.levels[chosenLevel].count;
  const relation = `These ${whole(count)} ${count > own ? "split" : "merge"} the ${counted(own, "cluster")} of the findings.`;
  return isShown(stability) ? `${relation} They are ${steadiness(stability)} (stability ${stability.toFixed(2)} out of 1).` : relation;
}

function drawClusters() {
  const level = A.levels[state.level], { stability } = level;
  fill("level-note", levelNote(level));
  fill("cluster-table", table("Clusters", [
    { head: "Cluster", cell: (at) => chip("cluster", at) },
    { head: `${capital(noun)}s`, kind: "n", cell: (at) => sizeCell(level.sizes[at]) },
    level.count > 1 && {
      head: A.trust.structured ? "What sets it apart" : A.trust.of_hypergraph ? "Where it was cut" : "Where the noise was cut", kind: "words",
      cell: (at) => list(level.descriptions[at]),
    },
    outcomeColumn(level.outcome),
    // Noise can be cut the same way every time, which is nothing to trust.
    level.count > 1 && A.trust.structured && {
      head: "Stability", kind: "n",
      cell: (at) => (isShown(stability[at]) ? [stability[at].toFixed(2), small(steadiness(stability[at]))] : "–"),
    },
  ].filter(Boolean), range(level.count), { kind: "cards", first: 12 }));
  if (level.outcome) {
    fill("outcome-finding", level.count > 1 && level.outcome.finding);
    fill("outcome-table", outcomeChart(level.outcome, "cluster"));
  }
}

function saveClusters() {
  const level = A.levels[state.level], rates = level.outcome?.groups;
  saveCsv(`${level.count} clusters`, [
    ["cluster", (at) => at],
    [`${noun}s`, (at) => level.sizes[at]],
    A.trust.structured && ["stability", (at) => level.stability[at]],
    ["description", (at) => level.descriptions[at].join("; ")],
    ...(!rates ? [] : [
      A.outcome.kind !== "mean" && [labelName, (at) => rates[at].of],
      [`${labelName}_${A.outcome.kind === "mean" ? "mean" : "rate"}`, (at) => rates[at].value],
      ...["low", "high"].map((end) => [`${labelName}_${end}`, (at) => rates[at][end]]),
    ]),
  ].filter(Boolean), range(level.count));
}

const comparedName = ({ column, value }) => (value === null || value === "present" ? column : `${column}: ${value}`);

function comparedRows() {
  const wanted = folded($("column-search").value.trim());
  return A.levels[state.level].columns.filter((row) => folded(comparedName(row)).includes(wanted));
}

function drawComparison() {
  const level = A.levels[state.level], rows = comparedRows(), count = level.columns[0]?.cells.length ?? 0;
  const cell = ([text, detail, lead]) => (text === undefined ? "–" : [
    text, Math.abs(lead) >= 0.3 && h("span", { class: "arrow", role: "img", "aria-label": lead > 0 ? "higher" : "lower" }, lead > 0 ? "▲" : "▼"),
    small(detail),
  ]);
  const columns = range(count).map((at) => ({
    head: [chip("cluster", at, { text: at }), small(whole(level.sizes[at]))],
    cell: (row) => cell(row.cells[at]),
    style: ({ cells }) => Math.abs(cells[at][2]) >= 0.1 && shade(cells[at][2] > 0 ? "above" : "below", Math.abs(cells[at][2])),
  }));
  fill("compare-table", rows.length
    ? table("Columns by cluster", [{ head: "Column", cell: comparedName }, ...columns], rows, { kind: "grid", first: 16 })
    : h("p", {}, count ? "No such column." : "There is nothing to compare."));
  const given = new Set(level.columns.map((row) => row.column)).size;
  fill("compare-note",
    given < level.columns_in_all && `The page has ${whole(given)} of the ${whole(level.columns_in_all)}; summarize_clusters gives all. `,
    count > 0 && count < level.count && `Only the ${count} largest clusters are compared. `,
    level.columns.some((row) => row.cells.some((own) => !own.length)) && `A dash stands for too few ${noun}s to sum up.`);
}

function saveComparison() {
  const rows = comparedRows(), clusters = range(rows[0]?.cells.length ?? 0);
  const columns = clusters.map((at) => [`cluster ${at}`, (row) => row.cells[at][0]]);
  saveCsv("columns", [["column", (row) => row.column], ["value", (row) => row.value ?? "median"], ...columns], rows);
}

function drawOddest() {
  fill("odd-table", table(`The oddest ${noun}s`, [
    { head: capital(noun), cell: (row) => nodeLink(row.position) },
    { head: "Cluster", cell: (row) => chip("cluster", clusterOf(row.position, noun === "row" ? state.level : chosenLevel), noun === "row" ? {} : { level: chosenLevel }) },
    noun === "row" && { head: "Score", kind: "n", cell: (row) => row.outlier.toFixed(1) },
    { head: "Why", kind: "words", cell: (row) => row.reason },
  ].filter(Boolean), A.oddest, { kind: "cards", first: 8 }));
}

const reasons = new Map((A.oddest ?? []).map((row) => [row.position, row.reason]));
const saveOddest = () => saveNodes("oddest", [...reasons.keys()], [["reason", (node) => reasons.get(node)]]);

const saveRoles = () =>
  saveCsv("roles", [["role", (row) => row.role], [`${noun}s`, (row) => row.nodes], ["description", (row) => row.description]], A.roles);

function drawRoles() {
  const roles = range(A.roles.length), { examples, kinds, shares, outcome } = A.role_details;
  const heads = (of) => roles.map((at) => ({ head: chip("role", at, { text: at }), ...of(at) }));
  const shareColumn = (share) => ({ cell: (row) => percent(share(row)), style: (row) => shade("share", share(row)) });
  fill("role-table", table("Roles", [
    { head: "Role", cell: (at) => chip("role", at) },
    { head: `${capital(noun)}s`, kind: "n", cell: (at) => sizeCell(A.roles[at].nodes) },
    { head: "Description", kind: "words", cell: (at) => A.roles[at].description },
    { head: "Such as", cell: (at) => nodeLink(examples[at]) },
  ], roles, { kind: "cards" }));
  if (outcome) fill("role-outcome", outcomeChart(outcome, "role"));
  fill("role-mix", table("Hyperedges by role", [
    { head: "Hyperedges, by role", cell: (kind) => kinds[kind] },
    ...heads((at) => shareColumn((kind) => shares[at][kind])),
  ], range(kinds.length), { kind: "grid" }));
  if (!leaf) return;
  const { codes, sizes } = grouping("cluster", state.level), counts = sizes.map(() => roles.map(() => 0));
  for (const node of everyone) if (codes[node] >= 0) counts[codes[node]][role[node]]++;
  fill("role-clusters", table("Roles by cluster", [
    { head: "Share in each role", cell: (at) => chip("cluster", at) },
    ...heads((at) => shareColumn((cluster) => counts[cluster][at] / sizes[cluster])),
  ], range(sizes.length), { kind: "grid" }));
}
