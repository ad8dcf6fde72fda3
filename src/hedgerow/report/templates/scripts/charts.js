// Charts are tables with a column of marks, so that every figure is also there as text.

const plot = (...marks) => svg("svg", { "aria-hidden": "true" }, marks);
const across = (low, high) => (value) => `${(100 * (value - low)) / (high - low || 1)}%`;
const bar = (from, length, kind) => svg("rect", { x: from, width: length, y: "15%", height: "70%", stroke: "none", class: kind });
const shade = (colour, amount) => `background:rgb(var(--${colour}) / ${(0.55 * amount).toFixed(2)})`;
const plotHead = h.bind(null, "span", { class: "unseen" }, "Chart");

function percent(share) {
  const fine = (share > 0 && share < 0.00995) || (share >= 0.995 && share < 1);
  return `${(100 * share).toFixed(fine ? 1 : 0)}%`;
}

// A rate or a mean in each group with its interval, or the counts of several labels.
function outcomeChart(rates, by) {
  const groups = range(rates.groups.length), of = (at) => rates.groups[at], title = `${labelName} by ${wayName(by)}`;
  const first = { head: by === "cluster" ? "Cluster" : "Role", cell: (at) => chip(by, at) };
  if (A.outcome.kind === "shares") {
    const rest = A.outcome.count - A.outcome.values.length;
    const columns = A.outcome.values.map((name, value) => ({
      head: h("span", {}, breakable(name)),
      cell: (at) => (of(at).counts[value] ? [percent(of(at).counts[value] / of(at).known), small(whole(of(at).counts[value]))] : "·"),
      style: (at) => shade("share", of(at).counts[value] / (of(at).known || 1)),
    }));
    const note = rest > 0 && h("p", { class: "note" }, `Left out here: ${counted(rest, "more label")}, none commoner than these.`);
    return [table(title, [first, ...columns], groups, { kind: "grid" }), note];
  }
  const ends = rates.groups.flatMap((group) => [group.low, group.value, group.high]).filter(isShown);
  const x = across(A.outcome.kind === "rate" ? 0 : Math.min(...ends), Math.max(...ends));
  const marks = ({ low, value, high }) => isShown(value) && plot(
    svg("line", { class: "rule", x1: x(rates.overall), x2: x(rates.overall), y1: "-60%", y2: "160%" }),
    isShown(low) && svg("line", { x1: x(low), x2: x(high), y1: "50%", y2: "50%", "stroke-width": 2 }),
    svg("circle", { cx: x(value), cy: "50%", r: 4 }));
  return table(title, [
    first,
    { head: `${capital(noun)}s known`, kind: "n", cell: (at) => whole(of(at).known) },
    { head: outcomeHead(), kind: "n", cell: (at) => of(at).words },
    { head: "95% interval", kind: "n", cell: (at) => of(at).interval },
    { head: plotHead(), kind: "plot", cell: (at) => marks(of(at)) },
  ], groups, { kind: "cards" });
}

function outcomeHead() {
  const { kind, values } = A.outcome;
  return kind === "rate" ? `${labelName} = ${values[0]}` : `${kind === "mean" ? "Mean" : "Commonest"} ${labelName}`;
}

// Counts of whole numbers, which may be too large for a float; in bands that double, if many.
function tallyChart(pairs, title, head, what) {
  const bands = new Map(), values = pairs.map(([value]) => BigInt(value));
  const bits = (value) => (value ? value.toString(2).length : 0);
  const wide = pairs.length > 16 && bits(values.at(-1)) - bits(values[0]) > 2;
  pairs.forEach(([, count], at) => {
    const key = wide ? bits(values[at]) : Math.floor(at / Math.ceil(pairs.length / 16));
    const band = bands.get(key) ?? { low: values[at], count: 0n };
    bands.set(key, { ...band, high: values[at], count: band.count + BigInt(count) });
  });
  const rows = [...bands.values()], x = across(0, Math.max(...rows.map((band) => Number(band.count))));
  return table(title, [
    { head, cell: ({ low, high }) => whole(low) + (low < high ? ` to ${whole(high)}` : "") },
    { head: what, kind: "n", cell: (band) => whole(band.count) },
    { head: plotHead(), kind: "plot", cell: (band) => plot(bar(0, x(Number(band.count)))) },
  ], rows, { caption: true });
}

function barcodeCharts({ bars, counts }) {
  const most = Math.max(1, ...bars.flat(2).filter(isShown).map(Number)), x = across(0, 1.05 * most);
  const distance = (value) => (isShown(value) ? whole(value) : "never");
  return bars.map((own, dimension) => {
    const kind = ["group", "loop"][dimension] ?? "hollow";
    const title = counted(counts[dimension], kind) + (counts[dimension] > own.length ? `, of which the ${own.length} longest` : "");
    return h("div", {}, !own.length ? h("p", {}, `There are no ${kind}s.`) : table(title, [
      { head: "Forms at", kind: "n", cell: ([birth]) => distance(birth) },
      { head: "Ends at", kind: "n", cell: ([, death]) => distance(death) },
      { head: plotHead(), kind: "plot", cell: ([birth, death]) => plot(bar(x(birth), x((death ?? 1.05 * most) - birth))) },
    ], own, { caption: true, first: 10 }));
  });
}

function predictionChart({ scores, method, scored, importance, by_label: byLabel }) {
  const x = across(0, 1), has = (key) => scores.some((row) => isShown(row[key]));
  const rate = (value) => (isShown(value) ? `${(100 * value).toFixed(1)}%` : "");
  const measure = ["r2", "auc", "accuracy"].find(has);
  const methods = table(`Scores on ${counted(scored, "known label")}, each hidden in turn`, [
    { head: "Method", cell: (row) => [capital(row.words), " ", small(`(${row.method}${row.method === method ? ", used" : ""})`)] },
    has("accuracy") && { head: "Right", kind: "n", cell: (row) => `${rate(row.accuracy)} ± ${(100 * row.standard_error).toFixed(1)}` },
    has("auc") && { head: "AUC", kind: "n", cell: (row) => row.auc.toFixed(2) },
    has("r2") && { head: "R²", kind: "n", cell: (row) => `${(Math.round(100 * row.r2) / 100 + 0).toFixed(2)} ± ${row.standard_error.toFixed(2)}` },
    has("mean_error") && { head: "Mean error", kind: "n", cell: (row) => row.mean_error.toLocaleString("en", { maximumSignificantDigits: 3 }) },
    { head: plotHead(), kind: "plot", cell: (row) => plot(bar(0, x(Math.max(row[measure], 0)), row.method !== method && "muted")) },
  ].filter(Boolean), measure ? scores : [], { kind: "cards", caption: true });
  const columns = importance.length > 0 && table("The columns that tell most", [
    { head: "Column", cell: ([name]) => name },
    { head: "Share", kind: "n", cell: ([, share]) => rate(share) },
    { head: plotHead(), kind: "plot", cell: ([, share]) => plot(bar(0, x(share))) },
  ], importance, { caption: true, first: 8 });
  const labels = byLabel?.length > 2 && table("Each label: how many were found, and how often that answer was right", [
    { head: "Label", cell: (row) => String(row.label) },
    { head: "Tested", kind: "n", cell: (row) => whole(row.count) },
    { head: "Recall", kind: "n", cell: (row) => rate(row.recall) },
    { head: "Precision", kind: "n", cell: (row) => rate(row.precision) },
  ], byLabel, { caption: true, first: 10 });
  return h("div", {}, [methods, columns, labels].filter(Boolean));
}
