// The findings, the clusters and their outcome, at the level that is chosen.

const steadiness = (value) => (value >= 0.8 ? "stable" : value >= 0.6 ? "fairly stable" : "unstable");
const sizeCell = (size) => [whole(size), small(percent(size / N.count))];
const stabilityColumn = (stability) => ({
  head: "Stability", kind: "n",
  cell: (at) => (isShown(stability[at]) ? [stability[at].toFixed(2), small(steadiness(stability[at]))] : "–"),
});

function outcomeColumn(rates) {
  const words = ({ of, words }) => (A.outcome.kind === "shares" && words ? breakable(`${of}: ${words}`) : words);
  return rates && { head: outcomeHead(), kind: "n", cell: (at) => [words(rates.groups[at]), small(rates.groups[at].interval)] };
}

function drawFindings() {
  if (state.level === chosenLevel || A.folded.cluster) return fill("finding-list", list(A.findings));
  const { count, findings } = A.levels[state.level], chosen = A.levels[chosenLevel], stability = A.trust.level_stability[count];
  const lead = `At this level the ${counted(chosen.count, "cluster")} chosen at first ${chosen.count > 1 ? "are" : "is"} ${count > chosen.count ? "split" : "merged"} into ${whole(count)}.`;
  const trust = !A.trust.structured ? A.trust.verdict
    : isShown(stability) ? `These are ${steadiness(stability)} (stability ${stability.toFixed(2)} out of 1).` : "";
  const rest = A.findings.filter((line) => line !== A.clusters_finding && !chosen.findings.includes(line));
  fill("finding-list", list([`${lead} ${trust}`, ...findings, ...rest]));
}

function drawClusters() {
  const level = A.levels[state.level];
  fill("cluster-table", table("Clusters", [
    { head: "Cluster", cell: (at) => chip("cluster", at) },
    { head: `${capital(noun)}s`, kind: "n", cell: (at) => sizeCell(level.sizes[at]) },
    level.count > 1 && {
      head: A.trust.structured ? "What sets it apart" : A.trust.of_hypergraph ? "Where it was cut" : "Where the noise was cut", kind: "words",
      cell: (at) => list(level.descriptions[at]),
    },
    outcomeColumn(level.outcome),
    // Noise can be cut the same way every time, which is nothing to trust.
    level.count > 1 && A.trust.structured && stabilityColumn(level.stability),
  ].filter(Boolean), range(level.count), { kind: "cards", first: 12 }));
  if ($("outcome")) {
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

if ($("clusters")) {
  watch(["level"], () => (drawFindings(), drawClusters()));
  $("save-clusters").onclick = saveClusters;
}
