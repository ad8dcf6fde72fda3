// Wiring the controls to the state, and drawing the page for the first time.

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  $("theme").textContent = dark ? "Light theme" : "Dark theme";
}
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
setTheme(prefersDark.matches);
prefersDark.onchange = () => setTheme(prefersDark.matches);
$("theme").onclick = () => setTheme(document.documentElement.dataset.theme !== "dark");

// A plain link would replace the state in the address, and in a notebook would leave the frame.
for (const link of document.querySelectorAll("nav a")) {
  link.onclick = (event) => {
    event.preventDefault();
    const section = $(link.getAttribute("href").slice(1));
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  };
}

if ($("level")) {
  fill("level", A.levels.map(({ count }, at) =>
    h("option", { value: at }, counted(count, "cluster") + (at === chosenLevel ? " (findings)" : ""))));
  $("level").onchange = (event) => choose({ level: +event.target.value, group: state.by === "cluster" ? -1 : state.group });
  watch(["level"], () => ($("level").value = state.level));
}
if (leaf) {
  startMap();
  watch(["level"], () => (drawClusters(), drawComparison(), drawOddest()));
  $("column-search").oninput = drawComparison;
  $("save-clusters").onclick = saveClusters;
  $("save-columns").onclick = saveComparison;
  $("save-odd")?.addEventListener("click", saveOddest);
}
$("save-roles").onclick = saveRoles;
watch(["level"], drawRoles);
watch(["level", "query"], drawMatches);
watch(["level", "node"], drawCard);
watch(["level", "by", "group"], drawMembers);
$("search").oninput = (event) => find(event.target.value);
$("search").onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  if (state.node >= 0) reveal("card");
  else $("matches").querySelector("button")?.focus();
  event.preventDefault();
};

fill("sizes", tallyChart(A.sizes, "Hyperedges by size", "Members", "Hyperedges"));
fill("degrees", tallyChart(A.degrees, `${capital(noun)}s by their number of hyperedges`, "Hyperedges", `${capital(noun)}s`));
if (A.barcode) fill("bars", barcodeCharts(A.barcode));
if (A.prediction) fill("prediction-table", predictionChart(A.prediction));

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll("details:not([open])")];
  for (const part of openedForPrint) part.open = true;
});
addEventListener("afterprint", () => openedForPrint.forEach((part) => (part.open = false)));

addEventListener("popstate", () => show(fromAddress()));
show(fromAddress());
