// Downloads, in which text that a spreadsheet would run as a formula gets an apostrophe first.

function csvCell(value) {
  let text = String(value ?? "");
  if (/^'*[=+\-@\t\r]/.test(text) && !/^[+-](\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text)) text = `'${text}`;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

// A column is [name, value(item)].
function saveCsv(name, columns, items) {
  const line = (cells) => `${cells.map(csvCell).join(",")}\n`;
  const text = line(columns.map(([head]) => head)) + items.map((item) => line(columns.map(([, of]) => of(item)))).join("");
  // Without the mark, Excel takes UTF-8 for a local encoding.
  const file = new Blob([/[^\0-\x7f]/.test(text) ? "\ufeff" : "", text], { type: "text/csv" });
  const link = h("a", { href: URL.createObjectURL(file), download: `${name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}.csv` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function saveNodes(name, nodes, more = []) {
  const levels = A.levels.length > 1 ? A.levels : [];
  const columns = [
    ["node", idOf],
    N.names && ["name", (node) => N.names[node]],
    leaf && ["cluster", (node) => clusterOf(node, state.level)],
    leaf && state.level === chosenLevel && ["confidence", (node) => confidence[node] / 100],
    leaf && ["outlier", (node) => outlier[node] / 100],
    ...more,
    ...levels.map((level, at) => [`level_${level.count}`, (node) => clusterOf(node, at)]),
    ["role", (node) => role[node]],
    label && [label.ordered ? `${labelName}_band` : labelName, label.text],
    predicted && ["predicted", predicted.text],
    ...ownValues.map((column) => [column.name, column.text]),
  ];
  saveCsv(name, columns.filter(Boolean), nodes);
}
