// The list and its filters. Only the rows in view exist, so any number of proposals stays quick.

const ROW_HEIGHT = 46;
const BRANCHES_OFFERED = 200;
const SORTS = { Name: (entry) => entry.alphabetical, Documents: (entry) => -entry.documents, Confidence: (entry) => -entry.confidence };
const filters = byId("filters").elements;
const view = { shown: [], selected: undefined, sort: "Confidence", direction: 1 };
/** The review page replaces these. */
const hooks = { keeps: () => true, tag: () => "", parentAction: () => "", selected: () => {} };
const shortcuts = {
  j: () => step(1),
  k: () => step(-1),
  arrowdown: () => step(1),
  arrowup: () => step(-1),
  "/": () => filters.search.focus(),
};

function showTab(id) {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    const panel = byId(tab.getAttribute("aria-controls"));
    panel.hidden = panel.id !== id;
    tab.setAttribute("aria-selected", !panel.hidden);
  }
  drawRows();
}

function chooseBranch(node) {
  if (![...filters.branch.options].some((option) => option.value === String(node))) {
    filters.branch.add(new Option(concepts[node].name, node));
  }
  filters.branch.value = node;
  showTab("proposals");
  applyFilters();
}

function applyFilters(wanted = view.selected) {
  const words = fold(filters.search.value).split(/\s+/).filter(Boolean);
  const branch = filters.branch.value && branchOf(Number(filters.branch.value));
  const [origin, iteration, fresh] = [filters.origin.value, Number(filters.iteration.value), filters.fresh.checked];
  const [confidence, relevance] = [filters.confidence.value - 0.5, filters.relevance.value - 0.5];
  const keyOf = SORTS[view.sort];
  view.shown = entries
    .filter((entry) => 100 * entry.confidence >= confidence && 100 * (entry.relevance ?? 1) >= relevance)
    .filter((entry) => (!origin || entry.origin === origin) && (!iteration || entry.iteration === iteration))
    .filter((entry) => (!fresh || entry.is_new) && (!branch || branch.has(entry.node)) && hooks.keeps(entry))
    .filter((entry) => words.every((word) => entry.searched.includes(word)))
    .sort((a, b) => view.direction * (keyOf(a) - keyOf(b)));
  filters.count.value = `${number(view.shown.length)} of ${number(entries.length)}`;
  byId("rows").style.height = `${view.shown.length * ROW_HEIGHT}px`;
  select(view.shown.includes(wanted) ? wanted : view.shown[0]);
}

function select(entry) {
  view.selected = entry;
  const [scroller, top] = [byId("scroller"), view.shown.indexOf(entry) * ROW_HEIGHT];
  scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, top + 2 * ROW_HEIGHT - scroller.clientHeight));
  byId("detail").replaceChildren(html("div", {}, entry ? detail(entry, chooseBranch, hooks.parentAction) : soft("No proposal is left with these filters.")));
  byId("detail").scrollTop = 0;
  hooks.selected(entry);
  drawRows();
}

function step(by) {
  select(view.shown[view.shown.indexOf(view.selected) + by] ?? view.selected);
}

function drawRows() {
  const first = Math.max(0, Math.floor(byId("scroller").scrollTop / ROW_HEIGHT) - 5);
  const row = (entry, place) =>
    html(
      "div",
      { class: "row", role: "option", "aria-selected": entry === view.selected, style: `top: ${(first + place) * ROW_HEIGHT}px`, onclick: () => select(entry) },
      html("div", {}, html("div", {}, hooks.tag(entry), html("strong", {}, entry.name)), html("div", { class: "soft" }, `under ${namesOf(entry.parents)}`)),
      html("div", {}, number(entry.documents)),
      html("div", {}, chance(entry.confidence)),
    );
  byId("rows").replaceChildren(...view.shown.slice(first, first + 12 + innerHeight / ROW_HEIGHT).map(row));
}

function drawColumns() {
  const sortBy = (name) => {
    Object.assign(view, { direction: view.sort === name ? -view.direction : 1, sort: name });
    drawColumns();
    applyFilters(null);
  };
  const arrow = (name) => (view.sort !== name ? "" : (view.direction > 0) === (name === "Name") ? " ▲" : " ▼");
  byId("columns").replaceChildren(...Object.keys(SORTS).map((name) => html("button", { onclick: () => sortBy(name) }, name + arrow(name))));
}

function offer(menu, everything, options) {
  menu.append(new Option(everything, ""), ...options.map(([value, label]) => new Option(label, value)));
}

document.title = byId("title").textContent = `${review.project}: ${counted(entries.length, "proposed concept")}`;
byId("headline").textContent = `About ${number(sum(entries, (entry) => entry.confidence))} are expected to be right.`;
const offered = (branch, indent) => [branch.node, `${indent}${branch.name} (${number(branch.count)})`];
const alphabetically = (group) => group.slice(0, BRANCHES_OFFERED).sort((a, b) => byName(a.name, b.name));
offer(filters.branch, "Every branch", alphabetically(branches).flatMap((top) => [offered(top, ""), ...alphabetically(top.under).map((next) => offered(next, "\u2003"))]));
offer(filters.origin, "Every origin", grouped("origin").map(([origin, group]) => [origin, `${origin} (${number(group.length)})`]));
offer(filters.iteration, "Every iteration", grouped("iteration").map(([value]) => [value, `Iteration ${value}`]));
filters.relevance.parentElement.hidden = entries.every((entry) => entry.relevance === null);
filters.fresh.parentElement.hidden = !review.dropped;

for (const tab of document.querySelectorAll("[role=tab]")) tab.onclick = () => showTab(tab.getAttribute("aria-controls"));
byId("filters").oninput = () => applyFilters(null);
byId("filters").onchange = (event) => event.target.matches("select, [type=checkbox]") && byId("scroller").focus();
byId("filters").onsubmit = (event) => event.preventDefault();
byId("scroller").onscroll = window.onresize = drawRows;
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("proposals").hidden || document.querySelector("dialog[open]")) return;
  const isTyping = event.target.matches("input, select, textarea");
  if (isTyping && event.key === "Enter") byId("scroller").focus();
  if (isTyping || !shortcuts[event.key.toLowerCase()]) return;
  event.preventDefault();
  shortcuts[event.key.toLowerCase()](event);
});
showSummary(chooseBranch);
drawColumns();
applyFilters();
