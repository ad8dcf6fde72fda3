"use strict";
// Users' text only ever goes into textContent or onto the canvas, so it is never read as markup.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("map-data").textContent);
const canvas = byId("map"), pen = canvas.getContext("2d");
const SHAPES = "●■▲◆", MARKED = data.colours.length * SHAPES.length, NAMED = 12;
const count = data.ids.length;
const radius = Math.max(1.3, Math.min(11, 190 / Math.sqrt(count)));

const across = (node) => 0.04 + (0.92 * data.x[node]) / 4000;
const down = (node) => 0.96 - (0.92 * data.y[node]) / 4000;
const marked = (code) => code >= 0 && code < MARKED;
const colour = (code) => (marked(code) ? data.colours[code % data.colours.length] : data.grey);
const shape = (code) => (marked(code) ? Math.floor(code / data.colours.length) : 0);

function dot(node, code) {
  const x = across(node) * canvas.width, y = down(node) * canvas.height;
  const corners = [12, 4, 3, 4][shape(code)], turn = [0, 0.25, -0.5, 0][shape(code)] * Math.PI;
  const size = radius * (shape(code) ? 1.3 : 1);
  pen.fillStyle = colour(code);
  pen.beginPath();
  for (let at = 0; at < corners; at++) {
    const angle = turn + (2 * Math.PI * at) / corners;
    pen.lineTo(x + size * Math.cos(angle), y + size * Math.sin(angle));
  }
  pen.fill();
}

function draw() {
  const by = byId("colour-by").value, { codes, names } = data.groupings[by];
  const members = names.slice(0, NAMED).map(() => []);
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.globalAlpha = 0.8;
  for (const coloured of [false, true]) {
    for (let node = 0; node < count; node++) {
      if (data.x[node] < 0 || marked(codes[node]) !== coloured) continue;
      dot(node, codes[node]);
      members[codes[node]]?.push(node);
    }
  }
  Object.assign(pen, { globalAlpha: 1, font: "bold 46px sans-serif", textAlign: "center" });
  Object.assign(pen, { textBaseline: "middle", lineWidth: 10, lineJoin: "round" });
  Object.assign(pen, { strokeStyle: "white", fillStyle: "black" });
  const taken = [];
  if (by === "cluster") members.forEach((nodes, code) => {
    const middle = (place) => nodes.map(place).sort((a, b) => a - b)[nodes.length >> 1] * canvas.width;
    const x = middle(across), y = middle(down);
    if (!nodes.length || taken.some(([a, b]) => Math.hypot(a - x, b - y) < 55)) return;
    taken.push([x, y]);
    pen.strokeText(names[code], x, y);
    pen.fillText(names[code], x, y);
  });
  const entries = names.slice(0, MARKED).map((name, code) => [code, name]);
  if (!codes.every(marked)) entries.push([-1, names.length > MARKED ? "other" : "none"]);
  byId("legend").replaceChildren(...entries.map(([code, name]) => {
    const entry = document.createElement("span"), key = document.createElement("span");
    key.textContent = SHAPES[shape(code)];
    key.style.color = colour(code);
    entry.append(key, " " + name);
    return entry;
  }));
}

function facts(node) {
  const lines = [data.ids[node] + (data.names?.[node] ? ` (${data.names[node]})` : "")];
  for (const [by, { codes, names }] of Object.entries(data.groupings)) {
    lines.push(codes[node] < 0 ? `no ${by}` : `${by} ${names[codes[node]]}`);
  }
  if (data.groupings.cluster.codes[node] >= 0) lines[1] += `, confidence ${data.confidence[node]}%`;
  return lines;
}

function show(node) {
  const ring = byId("ring"), tooltip = byId("tooltip");
  ring.hidden = tooltip.hidden = node < 0 || data.x[node] < 0;
  if (ring.hidden) return;
  const x = 100 * across(node), y = 100 * down(node);
  for (const { style } of [ring, tooltip]) Object.assign(style, { left: `${x}%`, top: `${y}%` });
  const shift = (at) => (at > 50 ? "calc(-100% - 8px)" : "8px");
  tooltip.style.transform = `translate(${shift(x)}, ${shift(y)})`;
  tooltip.textContent = facts(node).join("\n");
}

let searched = -1;

function point(event) {
  const box = canvas.getBoundingClientRect();
  const x = (event.clientX - box.left) / box.width, y = (event.clientY - box.top) / box.height;
  let nearest = searched, least = (18 / box.width) ** 2;
  for (let node = 0; node < count; node++) {
    const gap = (across(node) - x) ** 2 + (down(node) - y) ** 2;
    if (gap < least && data.x[node] >= 0) [nearest, least] = [node, gap];
  }
  show(nearest);
}

function search() {
  const typed = byId("search").value.trim(), lower = typed.toLowerCase();
  const find = (test) => data.ids.findIndex((id, node) => test(id) || test(data.names?.[node] ?? ""));
  const tests = [
    (text) => text === typed,
    (text) => text.toLowerCase() === lower,
    (text) => text.toLowerCase().includes(lower),
  ];
  searched = typed ? tests.map(find).find((node) => node >= 0) ?? -1 : -1;
  byId("found").textContent = searched >= 0 ? facts(searched).join(" · ") : typed && "Nothing matches.";
  show(searched);
}

canvas.addEventListener("pointermove", point);
canvas.addEventListener("pointerdown", point);
canvas.addEventListener("mouseleave", () => show(searched));
byId("search").addEventListener("input", search);
byId("colour-by").addEventListener("change", draw);
draw();
