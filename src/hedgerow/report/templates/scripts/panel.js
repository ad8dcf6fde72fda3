// Beside the map: the matches of a search, and the members of a group.

const LISTED_VALUES = 60;

function nodeTable(title, nodes, first) {
  const held = !A.folded.cluster && confidence(), unlisted = ownValues.length - LISTED_VALUES;
  const group = (by) => SHOWN.includes(by) && { head: headOf(by), kind: "n", cell: (node) => (groupOf(by, node) < 0 ? "none" : groupOf(by, node)) };
  const ours = [
    { head: capital(noun), cell: nodeLink },
    group("cluster"),
    held && { head: "Confidence", kind: "n", cell: (node) => (held[node] < 0 || groupOf("cluster", node) < 0 ? "–" : `${held[node]}%`) },
    degree && { head: `${capital(edge)}s`, kind: "n", cell: (node) => figure(degree[node]) },
    ...ROLES.map(group),
  ].filter(Boolean);
  const given = (name) => (ours.some(({ head }) => folded(head) === folded(name)) ? `${name} (input)` : name);
  const theirs = [
    label && { head: label.ordered ? `${labelName} band` : given(labelName), kind: "label", cell: label.text },
    ...ownValues.slice(0, LISTED_VALUES).map((column) => ({ head: given(column.name), kind: "own", cell: column.text })),
  ].filter(Boolean);
  return [
    h("div", { class: "scroll" }, table(title, [...ours, ...theirs], nodes, { kind: "cards", first })),
    unlisted > 0 && h("p", { class: "note" }, `The download has ${counted(unlisted, "more column")}.`),
  ];
}

const saveButton = (name, nodes) => button("action", () => saveNodes(name, nodes), "Download CSV");

function drawMatches() {
  const query = state.query.trim();
  if ($("search").value !== state.query) $("search").value = state.query;
  $("members").hidden = query !== "";
  if (!query) return fill("found"), fill("matches");
  const { nodes, exact } = search(query), what = N.names ? "id or name" : noun === "row" && !N.ids ? "row number" : "id";
  const others = nodes.length - exact, matching = `${whole(others)} ${others === 1 ? "matches" : "match"}`;
  const verdict = exact === 1 ? `Found “${nameOf(nodes[0])}”.` : `${counted(exact, noun)} have this ${what}.`;
  if (exact) fill("found", verdict, others > 0 && ` Another ${matching} in part.`);
  else fill("found", others ? `${matching} “${query}” in part.` : `No such ${what}: “${query}”.`);
  fill("matches", nodes.length > +(exact === 1) && [nodeTable("Matches", nodes, 6), saveButton("matches", nodes)]);
}

// Only the very id or name opens a card by itself.
function find(query) {
  const { nodes, exact } = query.trim() ? search(query.trim()) : {};
  choose({ query, node: exact === 1 ? nodes[0] : -1 }, !state.query);
}

// The busiest nodes first, or the rows that are most typical of their cluster.
function inOrder(nodes) {
  const held = confidence();
  if (degree) return [...nodes].sort((a, b) => degree[b] - degree[a]);
  return leaf ? [...nodes].sort((a, b) => (held ? held[b] - held[a] : 0) || outlier[a] - outlier[b]) : nodes;
}

function drawMembers() {
  const groups = current(), { group, by } = state;
  const title = group < 0 ? `All ${noun}s` : by === "label" ? `${labelName}: ${groups.names[group]}` : wayName(by).replace(/^\w+/, groups.names[group]);
  const nodes = group < 0 ? everyone : everyone.filter((node) => groups.codes[node] === group);
  const order = degree ? "the busiest first" : leaf && group >= 0 && "the most typical first";
  const sorted = order ? inOrder(nodes) : nodes, file = by === "cluster" && group >= 0 ? `${title} of ${groups.names.length}` : title;
  const words = group < 0 || by === "label" ? null
    : by !== "cluster" ? A[`${by}s`][group].description : groups.names.length > 1 && `${capital(A.levels[state.level].descriptions[group].join("; "))}.`;
  fill("members",
    h("div", { class: "head" },
      h("h3", { role: "status" }, title, small(` ${group < 0 ? whole(nodes.length) : counted(nodes.length, noun)}${order ? `, ${order}` : ""}`)),
      h("span", {}, group >= 0 && button("action", () => (choose({ group: -1 }), reveal("panel")), "Show all"), " ", saveButton(file, nodes))),
    words && h("p", { class: "note" }, words),
    nodeTable(title, sorted, 10),
    !A.folded.cluster && confidence() && h("p", { class: "note" }, `Confidence is the share of each ${noun}'s ${noun === "row" ? "nearest rows that are" : "company that is"} in its own cluster.`));
}

watch(["level", "query"], drawMatches);
watch(["level", "by", "group"], drawMembers);
$("search").oninput = (event) => find(event.target.value);
$("search").onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  if (state.node >= 0) reveal("card");
  else $("matches").querySelector("button")?.focus();
  event.preventDefault();
};
