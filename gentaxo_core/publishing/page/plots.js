// The summary, and the small plots.

const BRANCHES_PLOTTED = 15;
const DROPPED_LISTED = 200;
const ORIGINS = {
  given: "You gave this name.",
  extracted: "This name was found in the corpus.",
  generated: "This name was generated.",
};

function bars(rows) {
  const highest = Math.max(...rows.map((row) => row.value), 1);
  const bar = (row) => html("div", {}, html("i", { style: `width: ${((row.text ? 35 : 75) * row.value) / highest}%` }), row.text ?? number(row.value));
  return html("div", { class: "bars" }, rows.map((row) => [html("div", {}, row.label), bar(row)]));
}

function yearPlot(counts) {
  const years = Object.keys(counts).map(Number);
  const [first, last, highest] = [Math.min(...years), Math.max(...years), Math.max(...Object.values(counts))];
  const step = Math.min(22, 270 / (last - first + 1));
  const bar = (year) => {
    const height = Math.max(1.5, (40 * counts[year]) / highest);
    const shape = { x: 28 + step * (year - first), y: 46 - height, width: Math.max(1, step - 1), height };
    return svg("rect", shape, svg("title", {}, `${year}: ${counted(counts[year], "document")}`));
  };
  return svg(
    "svg",
    { viewBox: "0 0 300 62", role: "img", "aria-label": "Documents by year", style: "max-width: 20rem" },
    years.map(bar),
    svg("text", { x: 24, y: 13, "text-anchor": "end" }, number(highest)),
    svg("text", { x: 28, y: 59 }, String(first)),
    last > first && svg("text", { x: Math.max(86, 28 + step * (last - first + 1)), y: 59, "text-anchor": "end" }, String(last)),
  );
}

/** The entries come most confident first. */
function precisionPlot() {
  const [x, y] = [(share) => 40 + 350 * share, (share) => 160 - 150 * share];
  const every = Math.ceil(entries.length / 300);
  let right = 0;
  const points = entries.map((entry, place) => `${x(entry.confidence)},${y((right += entry.confidence) / (place + 1))}`);
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((share) => [
    svg("line", { x1: x(0), x2: x(1), y1: y(share), y2: y(share) }),
    svg("text", { x: 34, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
    svg("text", { x: x(share), y: 175, "text-anchor": "middle" }, percent(share)),
    svg("text", { x: x(share), y: 189, "text-anchor": "middle" }, number(entries.filter((e) => e.confidence >= share).length)),
  ]);
  return svg(
    "svg",
    { viewBox: "0 0 410 208", role: "img", "aria-label": "Expected precision against the cut-off" },
    ticks,
    svg("polyline", { points: points.filter((_, place) => place % every === 0 || place === points.length - 1).join(" ") }),
    svg("text", { x: x(0.5), y: 205, "text-anchor": "middle" }, "The least confidence that you keep, and the proposals that are left"),
  );
}

function grouped(field) {
  const values = [...new Set(entries.map((entry) => entry[field]))].sort(byName);
  return values.map((value) => [value, entries.filter((entry) => entry[field] === value)]);
}

function yields(field, labelOf) {
  const text = (group) => `${number(group.length)}; about ${number(sum(group, (entry) => entry.confidence))} right`;
  return bars(grouped(field).map(([value, group]) => ({ label: labelOf(value), value: group.length, text: text(group) })));
}

function changes() {
  if (!review.dropped) return soft("This is the project's first run.");
  const fresh = entries.filter((entry) => entry.is_new).length;
  const listed = review.dropped.slice(0, DROPPED_LISTED).join("; ") + (review.dropped.length > DROPPED_LISTED ? "; …" : "");
  return [
    html("p", {}, `${number(fresh)} new, and ${number(entries.length - fresh)} proposed again.`),
    review.dropped.length > 0 &&
      html("details", {}, html("summary", {}, `${number(review.dropped.length)} decided, or no longer proposed`), soft(listed)),
  ];
}

function showSummary(chooseBranch) {
  const accepted = concepts.length - review.existing - entries.length;
  const facts = { Project: review.project, ...review.summary };
  if (accepted) facts.Accepted = `${counted(accepted, "concept")} that your file does not have yet`;
  const growth = branches.slice(0, BRANCHES_PLOTTED).map((branch) => ({
    label: html("button", { class: "link", onclick: () => chooseBranch(branch.node) }, branch.name),
    value: branch.count,
  }));
  byId("summary").append(
    html(
      "div",
      { class: "halves" },
      section("What was read", html("dl", {}, Object.entries(facts).map(([label, text]) => [html("dt", {}, label), html("dd", {}, text)]))),
      section("Proposals by origin", yields("origin", String)),
      section("Since the previous run", changes()),
      section("Where the taxonomy grows", bars(growth)),
      section("Expected share right, against the cut-off", precisionPlot()),
      section("Each iteration's yield", yields("iteration", (value) => `Iteration ${value}`)),
    ),
    section(
      "Notes",
      soft("Confidence is the chance that the name belongs in the taxonomy and that its first parent is right. Relevance is the chance that it lies in the field."),
      review.notes.map((note) => soft(note)),
    ),
  );
}
