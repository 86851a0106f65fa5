// Giving verdicts. The server stores each before the page goes on.

const DONE = { accept: "accepted", reject: "rejected", defer: "deferred", synonym: "synonym" };
const REASONS = ["Not a concept", "Outside the field", "Too specific", "Too vague", "Covered already"];
const MATCHES_SHOWN = 8;
const status = html("p", { role: "status" });
const standingOn = html("p", { class: "flag", hidden: "" });
const decidedHere = [];
let verdicts = {};
let isSaving = false;

async function request(path, body) {
  const sent = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, sent).catch(() => {
    throw new Error("`gentaxo review` does not answer. Start it again.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function say(place, text, isError) {
  Object.assign(place, { textContent: text, className: isError ? "error" : "soft" });
}

/** Tells whether it was saved. A fault is shown in `place`. */
async function decide(entry, choice, place = status) {
  if (!entry || isSaving) return false;
  isSaving = true;
  try {
    verdicts[entry.key] = await request(`/verdicts/${entry.key}`, choice);
  } catch (error) {
    say(place, `Not saved: ${error.message}`, true);
    return false;
  } finally {
    isSaving = false;
  }
  const [at, isUndo] = [view.shown.indexOf(entry), choice.decision === "undo"];
  if (!isUndo) decidedHere.push(entry);
  say(status, `Saved. ${entry.name}: ${isUndo ? "undone" : DONE[choice.decision]}.`);
  applyFilters(isUndo ? entry : (view.shown[at + 1] ?? view.shown[at - 1]));
  return true;
}

async function undo() {
  const entry = verdicts[view.selected?.key] && filters.verdict.value ? view.selected : (decidedHere.at(-1) ?? view.selected);
  if (!verdicts[entry?.key]) return say(status, "There is nothing to undo.");
  if ((await decide(entry, { decision: "undo" })) && decidedHere.includes(entry)) decidedHere.splice(decidedHere.lastIndexOf(entry), 1);
}

/** A form that stays open until its choice is saved, or it is cancelled. */
function ask(title, fields, label, choiceOf) {
  const [entry, problem] = [view.selected, html("p", { role: "alert" })];
  const submit = async (event) => {
    event.preventDefault();
    if (await decide(entry, choiceOf(), problem)) dialog.close();
  };
  const cancel = html("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const buttons = html("div", { class: "buttons" }, html("button", {}, label, html("kbd", {}, "Enter")), cancel);
  const dialog = html("dialog", { onclose: () => dialog.remove() }, html("form", { onsubmit: submit }, html("h2", {}, title), fields, problem, buttons));
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input").focus();
}

/** Choose concepts by typing. `chosen` is changed in place. */
function picker(label, chosen, most = Infinity) {
  const [chips, matches] = [html("div", { class: "buttons" }), html("div", { class: "matches" })];
  const button = (action, ...children) => html("button", { type: "button", onclick: action }, children);
  const draw = () =>
    chips.replaceChildren(...chosen.map((node, at) => button(() => (chosen.splice(at, 1), draw()), concepts[node].name, " ✕")));
  const add = (node) => {
    chosen.splice(0, chosen.length, ...[...chosen, node].slice(-most));
    input.value = "";
    input.focus();
    search();
    draw();
  };
  const search = () => {
    const words = fold(input.value).split(/\s+/).filter(Boolean);
    const fits = (concept) => concept.id === input.value || words.every((word) => (concept.folded ??= fold(concept.name)).includes(word));
    const found = words.length ? concepts.filter((c) => fits(c) && c.node !== view.selected.node && !chosen.includes(c.node)) : [];
    found.sort((a, b) => (b.id === input.value) - (a.id === input.value) || a.name.length - b.name.length);
    const offered = (c) => button(() => add(c.node), labelOf(c.node), html("span", { class: "soft" }, c.parents.length > 0 && ` under ${namesOf(c.parents)}`));
    matches.replaceChildren(...found.slice(0, MATCHES_SHOWN).map(offered));
  };
  const takeFirst = (event) => event.key === "Enter" && input.value && (event.preventDefault(), matches.firstChild?.click());
  const input = html("input", { "aria-label": label, placeholder: "Type a name or an id", autocomplete: "off", oninput: search, onkeydown: takeFirst });
  draw();
  return section(label, chips, input, matches);
}

function reject() {
  const reason = html("input", { "aria-label": "Reason", placeholder: "Optional" });
  const usual = (text) => html("button", { type: "button", onclick: () => ((reason.value = text), reason.form.requestSubmit()) }, text);
  const fields = section("Reason", reason, html("div", { class: "buttons" }, REASONS.map(usual)));
  ask(`Reject ${view.selected.name}`, fields, "Reject", () => ({ decision: "reject", reason: reason.value }));
}

function synonym() {
  const chosen = view.selected.resembles === null ? [] : [view.selected.resembles];
  ask(view.selected.name, picker("Synonym of", chosen, 1), "Save", () => ({ decision: "synonym", synonym_of: chosen[0] }));
}

function edit() {
  const [entry, earlier] = [view.selected, verdicts[view.selected.key]?.decision === "accept" && verdicts[view.selected.key]];
  const nodesOf = (relatives) => relatives.map((r) => concepts.findIndex((c) => (r.id ? c.id === r.id : c.name === r.name))).filter((node) => node >= 0);
  const [parents, children] = ["parents", "children"].map((side) => (earlier ? nodesOf(earlier[side]) : [...entry[side]]));
  const name = html("input", { "aria-label": "Name", value: (earlier || entry).name, required: "" });
  const definition = html("input", { "aria-label": "Definition", value: (earlier || entry).definition });
  const fields = [section("Name", name), section("Definition", definition), picker("Parents", parents), picker("Children", children)];
  ask("Change and accept", fields, "Accept", () => ({ decision: "accept", name: name.value, definition: definition.value, parents, children }));
}

/** The proposed children belong to the first parent, so they stay where they are. */
function acceptUnder(entry, place) {
  if (entry?.other_parents[place]) decide(entry, { decision: "accept", parents: [entry.other_parents[place][0]], children: [] });
}

function describe(verdict) {
  const what = verdict.synonym_of ? `Made a synonym of ${verdict.synonym_of.name}` : `Was ${DONE[verdict.decision]}`;
  const place = verdict.parents.length ? ` as ${verdict.name}, under ${verdict.parents.map((parent) => parent.name).join("; ")},` : "";
  return `${what}${place} by ${verdict.who} on ${verdict.when.slice(0, 10)}. ${verdict.reason}`;
}

const ACTIONS = [
  ["Accept", "a", () => decide(view.selected, { decision: "accept" })],
  ["Reject…", "r", reject],
  ["Defer", "d", () => decide(view.selected, { decision: "defer" })],
  ["Synonym of…", "s", synonym],
  ["Change…", "c", edit],
  ["Undo", "u", undo],
  ...[0, 1, 2].map((place) => ["", String(place + 1), () => acceptUnder(view.selected, place)]),
];
// A key that is held down must not judge proposals that nobody has seen.
for (const [, key, action] of ACTIONS) shortcuts[key] = (event) => !event.repeat && (view.selected || action === undo) && action();
const actionButton = ([label, key]) =>
  label && html("button", { class: { a: "accept", r: "reject" }[key] ?? "", onclick: shortcuts[key] }, label, html("kbd", {}, key));
byId("actions").append(html("div", { class: "buttons" }, ACTIONS.map(actionButton)), status, standingOn);
filters.branch.before(html("select", { name: "verdict", "aria-label": "Verdict" }));
offer(filters.verdict, "Undecided", [...Object.entries(DONE), ["any", "Decided or not"]]);
Object.assign(hooks, {
  keeps: (entry) => filters.verdict.value === "any" || (verdicts[entry.key]?.decision ?? "") === filters.verdict.value,
  tag: ({ key }) => verdicts[key] && html("span", { class: `tag ${verdicts[key].decision}` }, DONE[verdicts[key].decision]),
  parentAction: (entry, place) => html("button", { onclick: () => acceptUnder(entry, place) }, "Accept here", html("kbd", {}, String(place + 1))),
  selected: (entry) => Object.assign(standingOn, { hidden: !verdicts[entry?.key], textContent: verdicts[entry?.key] ? describe(verdicts[entry.key]) : "" }),
});

async function loadVerdicts() {
  try {
    const loaded = await request("/verdicts");
    if (isSaving || document.querySelector("dialog[open]")) return;
    verdicts = loaded;
    applyFilters();
  } catch (error) {
    say(status, error.message, true);
  }
}
say(status, "j and k move through the list. Each verdict is saved at once.");
document.addEventListener("visibilitychange", () => document.hidden || loadVerdicts());
await loadVerdicts();
