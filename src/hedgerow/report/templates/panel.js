// Beside the map: the matches of a search, one node's card, and the members of a group.

function nodeTable(title, nodes, first) {
  const cluster = (node) => clusterOf(node, state.level);
  return h("div", { class: "scroll" }, table(title, [
    { head: capital(noun), cell: nodeLink },
    leaf && { head: "Cluster", kind: "n", cell: (node) => (cluster(node) < 0 ? "none" : cluster(node)) },
    leaf && state.level === chosenLevel && { head: "Confidence", kind: "n", cell: (node) => `${confidence[node]}%` },
    degree && { head: "Hyperedges", kind: "n", cell: (node) => whole(degree[node]) },
    (A.role_details.tell || state.by === "role") && { head: "Role", kind: "n", cell: (node) => role[node] },
    label && { head: labelName, cell: label.text },
    ...ownValues.slice(0, 30).map((column) => ({ head: column.name, cell: column.text })),
  ].filter(Boolean), nodes, { first }));
}

const saveButton = (name, nodes) => button("action", () => saveNodes(name, nodes), "Download CSV");

function drawMatches() {
  const query = state.query.trim();
  if ($("search").value !== state.query) $("search").value = state.query;
  $("members").hidden = query !== "";
  if (!query) return fill("found"), fill("matches");
  const { nodes, exact } = search(query), what = N.names ? "id or name" : noun === "row" && !N.ids ? "row number" : "id";
  const verdict = exact === 1 ? `Found “${nameOf(nodes[0])}”.` : exact ? `${counted(exact, noun)} have this ${what}.` : `No such ${what}: “${query}”.`;
  const others = nodes.length - exact;
  fill("found", verdict, others > 0 && ` ${whole(others)} ${exact ? "more " : ""}${others === 1 ? "contains" : "contain"} it.`);
  fill("matches", nodes.length > +(exact === 1) && [nodeTable("Matches", nodes, 6), saveButton("matches", nodes)]);
}

// Only the very id or name opens a card by itself.
function find(query) {
  const { nodes, exact } = query.trim() ? search(query.trim()) : {};
  choose({ query, node: exact === 1 ? nodes[0] : -1 }, !state.query);
}

function drawCard() {
  const { node } = state;
  $("card").hidden = node < 0;
  if (node < 0) return fill("card");
  const entry = (name, ...value) => [h("dt", {}, name), h("dd", {}, value)];
  const levels = A.levels.map(({ count }, level) => {
    const at = clusterOf(node, level), sureness = level === chosenLevel && at >= 0 && small(` ${confidence[node]}% of its neighbourhood is in it`);
    return entry(`Of ${counted(count, "cluster")}`, at < 0 ? "in none" : chip("cluster", at, { level }), sureness);
  });
  const company = near.map((others, at) => others[node] >= 0 &&
    h("li", {}, nodeLink(others[node]), shared[at] && small(` ${counted(shared[at][node], "hyperedge")} together`))).filter(Boolean);
  const close = button("action", () => (choose({ node: -1, query: "" }), $("search").focus()), "Close");
  fill("card",
    h("div", { class: "head" }, h("h3", {}, noun === "row" && !N.ids ? `Row ${node}` : nameOf(node), N.names?.[node] && small(` id ${idOf(node)}`)), close),
    h("dl", {},
      label?.text(node) ? entry(labelName, chip("label", label.codes[node])) : null,
      predicted?.text(node) ? entry(`Predicted ${labelName}`, predicted.text(node), sure && small(` ${sure[node]}% sure`)) : null,
      levels,
      entry("Role", chip("role", role[node]), small(` ${A.roles[role[node]].description.split(":")[0]}`), klass && small(`, class ${klass[node]}`)),
      degree && entry("Hyperedges", whole(degree[node])),
      noun === "row" && outlier[node] > 150 && entry(outlier[node] > 300 ? "Odd" : "Unusual", `score ${(outlier[node] / 100).toFixed(1)}, where 1 is usual`, reasons.has(node) && `: ${reasons.get(node)}`),
      company.length > 0 && entry(noun === "row" ? "Most similar" : "Usual company", h("ol", {}, company))),
    ownValues.length > 0 && h("details", { open: "" }, h("summary", {}, "Its values"),
      h("dl", {}, ownValues.map((column) => entry(column.name, column.text(node) || "–")))));
}

function drawMembers() {
  const groups = current(), { group, by } = state;
  const title = group < 0 ? `All ${noun}s` : by === "label" ? `${labelName}: ${groups.names[group]}` : groups.names[group];
  const nodes = group < 0 ? everyone : everyone.filter((node) => groups.codes[node] === group);
  const order = degree ? "the busiest first" : leaf && group >= 0 && "the most typical first";
  const sorted = !order ? nodes : [...nodes].sort(degree ? (a, b) => degree[b] - degree[a]
    : (a, b) => confidence[b] - confidence[a] || outlier[a] - outlier[b]);
  const words = group < 0 || by === "label" ? null
    : by === "role" ? A.roles[group].description : groups.names.length > 1 && `${capital(A.levels[state.level].descriptions[group].join("; "))}.`;
  fill("members",
    h("div", { class: "head" },
      h("h3", { role: "status" }, title, small(` ${counted(nodes.length, noun)}${order ? `, ${order}` : ""}`)),
      h("span", {}, group >= 0 && button("action", () => (choose({ group: -1 }), reveal("panel")), "Show all"), " ", saveButton(title, nodes))),
    words && h("p", { class: "note" }, words),
    nodeTable(title, sorted, 10));
}
