// One proposal: its place, and its evidence.

const ANCESTORS_SHOWN = 4;
const CHILDREN_SHOWN = 8;
const CONTEXT_SHOWN = 160;
const SOURCES = {
  "PMID:": "https://pubmed.ncbi.nlm.nih.gov/",
  "DOI:": "https://doi.org/",
  "arXiv:": "https://arxiv.org/abs/",
  "OpenAlex:": "https://openalex.org/",
};

function sourceLink(id) {
  const prefix = Object.keys(SOURCES).find((start) => id.startsWith(start));
  const href = prefix ? SOURCES[prefix] + encodeURIComponent(id.slice(prefix.length)).replaceAll("%2F", "/") : /^https?:\/\//.test(id) && id;
  if (href) return html("a", { href, target: "_blank", rel: "noopener noreferrer" }, id);
  return id.startsWith("text:") ? "" : html("span", { class: "soft" }, id);
}

function quotation([id, before, term, after]) {
  const start = before.length > CONTEXT_SHOWN ? `…${before.slice(-CONTEXT_SHOWN).replace(/^\S*/, "")}` : before;
  const end = after.length > CONTEXT_SHOWN ? `${after.slice(0, CONTEXT_SHOWN).replace(/\S*$/, "")}…` : after;
  return html("p", {}, start, html("mark", {}, term), end, " ", sourceLink(id));
}

function labelOf(node) {
  const state = proposalNodes.has(node) ? "also proposed" : node >= review.existing && "accepted";
  return [concepts[node].name, state && [" ", html("span", { class: "tag" }, state)]];
}

function placePicture(entry, chooseBranch) {
  const item = (label, under = []) => html("li", {}, label, under.length > 0 && html("ul", {}, under));
  const others = (count) => (count > 0 ? [item(html("span", { class: "soft" }, `${number(count)} more`))] : []);
  const [parent] = entry.parents;
  const children = entry.children.slice(0, CHILDREN_SHOWN).map((node) => item(labelOf(node)));
  const family = concepts[parent].children.filter((node) => node !== entry.node);
  const siblings = [...new Set([...entry.siblings.filter((node) => family.includes(node)), ...family.slice(0, 4)])].slice(0, 4);
  let level = [
    item(html("span", { class: "new" }, entry.name), [...children, ...others(entry.children.length - CHILDREN_SHOWN)]),
    ...siblings.map((node) => item(html("span", { class: "soft" }, labelOf(node)))),
    ...others(family.length - siblings.length),
  ];
  for (let node = parent, shown = 0; node !== undefined && shown < ANCESTORS_SHOWN; node = concepts[node].parents[0], shown++) {
    const chosen = node;
    const attributes = { class: shown ? "link" : "link parent", title: "Show only this branch", onclick: () => chooseBranch(chosen) };
    level = [item(html("button", attributes, labelOf(node)), level)];
  }
  return html("ul", { class: "tree" }, level);
}

function evidence(entry) {
  const dated = sum(Object.values(entry.years), Number);
  if (!entry.documents) return section("In the corpus", html("p", { class: "flag" }, "No document mentions this name."));
  return [
    section(`In ${counted(entry.documents, "document")}`, entry.quotations.map(quotation)),
    dated > 0 && section("Documents by year", yearPlot(entry.years), dated < entry.documents && soft(`And ${number(entry.documents - dated)} with no year.`)),
  ];
}

/** `parentAction` may add a button to each other likely parent. */
function detail(entry, chooseBranch, parentAction) {
  const scores = [`Confidence ${chance(entry.confidence)}`, entry.relevance !== null && `relevance ${chance(entry.relevance)}`, `iteration ${entry.iteration}`];
  const alternatives = entry.other_parents.map(([node, share], place) =>
    html("p", {}, labelOf(node), html("span", { class: "soft" }, ` ${percent(share)} `), parentAction(entry, place)),
  );
  return [
    html("h2", {}, entry.name),
    soft(`${scores.filter(Boolean).join(", ")}. ${ORIGINS[entry.origin]}`, entry.modelled_on && ` It is modelled on “${entry.modelled_on}”.`),
    entry.definition && html("p", {}, entry.definition),
    entry.resembles !== null && html("p", { class: "flag" }, `It may be the same as ${concepts[entry.resembles].name}.`),
    html(
      "div",
      { class: "halves" },
      html(
        "div",
        {},
        section("Its place", placePicture(entry, chooseBranch)),
        entry.parents.length > 1 && section("Also under", entry.parents.slice(1).map((node) => html("p", {}, labelOf(node)))),
        alternatives.length > 0 && section("Other likely parents", alternatives),
      ),
      html("div", {}, evidence(entry)),
    ),
  ];
}
