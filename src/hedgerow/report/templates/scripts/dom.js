// Making elements. Text only ever enters as text nodes, so no value can become markup.

const $ = (id) => document.getElementById(id);
const range = (count) => Array.from({ length: count }, (_, at) => at);
const whole = (count) => BigInt(count).toLocaleString("en-US");
const figure = (value) => value.toLocaleString("en-US", value >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const isShown = (child) => child !== null && child !== undefined && child !== false;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (isShown(value)) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(isShown));
  return element;
}

const h = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const button = (kind, click, ...children) => h("button", { type: "button", class: kind, click }, children);
const small = (text) => (text ? h("small", {}, text) : null);
const breakable = (text) => String(text).split(/(?<=_)/).map((part, at) => [at > 0 && h("wbr"), part]);  // After each underscore.
const list = (lines) => h("ul", {}, lines.map((line) => h("li", {}, line)));

function fill(id, ...children) {
  $(id)?.replaceChildren(...children.flat(Infinity).filter(isShown));
}

// The first `first` of `count` items go into `into`, and a button adds more.
function paged(into, count, make, first) {
  let shown = 0;
  const more = button("more", () => {
    const next = into.children.length;
    add(Math.max(first, 200));
    const added = into.children[next];
    (added.matches("button") ? added : added.querySelector("button") ?? filled(added, { tabindex: -1 }, [])).focus();
  });
  function add(step) {
    for (const stop = Math.min(count, shown + step); shown < stop; shown++) into.append(make(shown));
    more.hidden = shown === count;
    more.textContent = `Show more (${whole(count - shown)} left)`;
    more.dataset.left = whole(count - shown);
  }
  add(count <= first * 1.3 ? count : first);
  return more;
}

// A column is {head, cell(item), kind, style(item)}. The first one names its row.
function table(label, columns, items, { kind, first = 20, caption } = {}) {
  const body = h("tbody");
  const row = (at) =>
    h("tr", {}, columns.map((column, place) =>
      h(place ? "td" : "th", {
        class: column.kind, style: column.style?.(items[at]), scope: !place && "row",
        "data-name": typeof column.head === "string" && kind === "cards" && column.head,
      }, column.cell(items[at]))));
  const more = paged(body, items.length, row, first);
  const heads = columns.map((column) => h("th", { class: column.kind, scope: "col" }, column.head));
  const made = h("table", { class: kind, "aria-label": label }, caption && h("caption", {}, label), h("thead", {}, h("tr", {}, heads)), body);
  made.recipe = { label, columns, items, kind, caption };  // For the copy that is printed.
  return [made, more];
}
