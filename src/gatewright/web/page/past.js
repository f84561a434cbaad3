// Every sprint of the repository.

const SPRINTS_CHARTED = 12;

const caughtIn = (sprint) => sumOf(Object.values(sprint.catches));
const dayOf = (sprint) => moment(sprint.started, { month: "short", day: "numeric" });

/** A column for each sprint, oldest first. `measure` gives null where nothing was reported. */
function chart(title, sprints, measure, label) {
  const highest = Math.max(...sprints.map((sprint) => measure(sprint) ?? 0)) || 1;
  const column = (sprint) =>
    h(
      "li",
      { title: `${sprint.id}: ${sprint.title}` },
      h("span", isNumber(measure(sprint)) ? label(measure(sprint)) : "–"),
      h("span.pillar", { style: { height: `${(96 * (measure(sprint) ?? 0)) / highest}px` } }),
      h("span.note", dayOf(sprint)),
    );
  return card(title, scroller("div.chart", title, h("ol", sprints.map(column))));
}

function spendChart(sprints) {
  if (sprints.some((each) => isNumber(each.cost_usd)))
    return chart(
      "Spend, in USD",
      sprints,
      (each) => each.cost_usd,
      (usd) => usd.toFixed(2),
    );
  if (sprints.some((each) => each.tokens))
    return chart("Spend, in tokens", sprints, (each) => each.tokens || null, compact);
  return chart("Time spent", sprints, (each) => each.seconds, duration);
}

/** Each gate with its catches in these sprints, the most first. */
function rankingOf(sprints) {
  const totals = new Map();
  for (const [gate, count] of sprints.flatMap((each) => Object.entries(each.catches)))
    totals.set(gate, count + (totals.get(gate) ?? 0));
  return [...totals].sort((a, b) => b[1] - a[1]);
}

function catchesByGate(sprints) {
  const ranked = rankingOf(sprints);
  const item = ([gate, count]) =>
    h("li", h("span", gate), bar((100 * count) / ranked[0][1], "busy"), h("strong", number(count)));
  return card(
    "Catches by gate",
    ranked.length ? h("ul.ranking", ranked.map(item)) : note("No gate has refused any work."),
  );
}

function pastView({ sprints, current }) {
  const tally = (pair) => pair.join("\u00a0");
  const row = (sprint) => [
    [
      isLive
        ? link({ view: "sprint", sprint: sprint.id === current ? null : sprint.id }, sprint.title)
        : sprint.title,
      note(sprint.id, " · ", moment(sprint.started)),
    ],
    badge(sprint.status, sentence(sprint.status)),
    `${number(sprint.done)} of ${number(sprint.total)}`,
    number(sprint.attempts),
    [number(caughtIn(sprint)), caughtIn(sprint) > 0 && note(rankingOf([sprint]).map(tally).join(", "))],
    [
      isNumber(sprint.cost_usd) && h("p", dollars(sprint.cost_usd)),
      note(joined([sprint.tokens > 0 && `${compact(sprint.tokens)} tokens`, duration(sprint.seconds)])),
    ],
  ];
  const charted = sprints.slice(-SPRINTS_CHARTED);
  const inTable = (rows) =>
    h("div.past", table(["Sprint", "Status", "Tasks done", "Attempts", "Catches", "Spend"], rows));
  return [
    h(
      "div.heading",
      h("h1", counted(sprints.length, "sprint")),
      note(
        `${counted(sumOf(sprints.map((each) => each.done)), "task")} landed · ${counted(sumOf(sprints.map(caughtIn)), "catch", "catches")}`,
      ),
    ),
    h(
      "div.columns.thirds",
      spendChart(charted),
      chart("Attempts per task", charted, (each) => (each.attempted ? each.attempts / each.attempted : null), number),
      catchesByGate(sprints),
    ),
    card("Newest first", firstOf("past", sprints.toReversed(), 20, row, inTable)),
  ];
}
