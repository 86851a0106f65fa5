// The run's data (see review.py), and what every part of the page uses. Text only ever goes in as text nodes.

const signs = atob(document.getElementById("data").textContent);
const packed = new Uint8Array(signs.length);
for (let place = 0; place < signs.length; place++) packed[place] = signs.charCodeAt(place);
const review = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
const concepts = review.concepts.map(([id, name, parents], node) => ({ id, name, parents, node, children: [] }));
for (const concept of concepts) for (const parent of concept.parents) concepts[parent].children.push(concept.node);

const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const number = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
const percent = (share) => `${Math.round(100 * share)}%`;
const chance = (share) => (share > 0.99 ? ">99%" : percent(share));
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const namesOf = (nodes) => nodes.map((node) => concepts[node].name).join("; ");
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const byId = (id) => document.getElementById(id);

const entries = review.entries;
const proposalNodes = new Set(entries.map((entry) => entry.node));
for (const entry of entries) {
  Object.assign(entry, concepts[entry.node]);
  entry.searched = fold(`${entry.name} ${namesOf(entry.parents)}`);
}
const byName = new Intl.Collator("en", { numeric: true }).compare;
[...entries].sort((a, b) => byName(a.name, b.name)).forEach((entry, place) => (entry.alphabetical = place));

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const soft = (...children) => html("p", { class: "soft" }, children);
const section = (title, ...children) => html("section", {}, html("h3", {}, title), children);

function branchOf(node) {
  const found = new Set([node]);
  for (const member of found) for (const child of concepts[member].children) found.add(child);
  return found;
}

/** The top level that divides the taxonomy, and the level under it, each with the proposals that it gets. */
function growingBranches() {
  let top = concepts.filter((concept) => !concept.parents.length);
  while (top.length === 1 && top[0].children.length) top = top[0].children.map((node) => concepts[node]);
  const measured = (group) =>
    group
      .map((concept) => ({ ...concept, count: [...branchOf(concept.node)].filter((n) => n !== concept.node && proposalNodes.has(n)).length }))
      .filter((branch) => branch.count)
      .sort((a, b) => b.count - a.count);
  return measured(top).map((branch) => ({ ...branch, under: measured(branch.children.map((n) => concepts[n])) }));
}
const branches = growingBranches();
