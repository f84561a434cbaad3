// The first view: what needs the person, where the sprint stands, and why what landed can be trusted.

const PAUSES = {
  acceptance: "Ready for your acceptance",
  questions: "The brainstormer has questions",
  confirm: "The plan waits for you",
  budget: "The budget is spent",
  unavailable: "A provider or a service is down",
  refused: "The work was refused",
  error: "The sprint cannot go on",
  interrupted: "The sprint was interrupted",
  host: "It is the host agent's turn",
};
const ENDINGS = { failed: "The sprint failed", discarded: "The work was discarded", abandoned: "Nothing was built" };
const PAUSING = "It pauses when its current steps have ended.";
const CRITERIA_RESULTS = {
  failed: "failed",
  untested: "without a test",
  unproven: "not proven by their tests",
  manual: "to try by hand",
  skipped: "skipped",
  pending: "still to build",
};

const isOver = (sprint) => sprint.status !== "running" && sprint.status !== "paused";
const needsPerson = (sprint) =>
  !isOver(sprint) && (sprint.stuck_count > 0 || (sprint.status === "paused" && sprint.reason !== "host"));
const callout = (tone, title, body, buttons) =>
  h(
    "section.callout",
    { class: tone, "data-key": "callout" },
    h("div.spread", h("div", h("h2", title), body), buttons),
  );
const firstLines = (text) =>
  text
    .split("\n")
    .filter((line) => line.trim())
    .slice(0, 3)
    .join("\n");

function stuckItem(task) {
  const isByGates = task.waivable.length > 0 && task.by_gates;
  const why = isByGates ? task.waivable.map((each) => `${each.gate}: ${each.message}`).join("\n") : task.reason;
  return h(
    "li.spread",
    { "data-key": task.id },
    h(
      "div",
      h("p", badge(task.state, sentence(task.state)), " ", h("strong", taskLink(task.id)), " ", task.title),
      h("p.note.lines.clamped", prose(firstLines(why))),
    ),
    answerButtons(task.actions, task),
  );
}

function stuckCallout(sprint) {
  const more = sprint.stuck_count - sprint.stuck.length;
  const whileRunning = sprint.pausing ? PAUSING : "The others go on. Pause the sprint to answer.";
  const hint = sprint.status === "running" ? whileRunning : "Answer, then resume the sprint.";
  const title = `${counted(sprint.stuck_count, "task needs", "tasks need")} you`;
  const element = callout(
    "bad",
    title,
    note(sprint.reason === "stuck" || !sprint.message ? hint : prose(sprint.message)),
    answerButtons(sprint.actions, sprint, null),
  );
  element.append(h("ul.rows", sprint.stuck.map(stuckItem)));
  if (more) element.append(h("p", link({ view: "board" }, `${number(more)} more on the board`)));
  return element;
}

function standingCallout(sprint) {
  const said = h("p.lines", prose(sprint.message));
  if (isOver(sprint)) return callout(toneOf(sprint.outcome), ENDINGS[sprint.outcome] ?? "The sprint is done", said);
  if (sprint.stuck_count) return stuckCallout(sprint);
  if (sprint.status === "running") {
    const doing = sprint.pausing ? PAUSING : `${PHASES[sprint.phase - FIRST_PHASE]} is under way.`;
    return callout("calm", "Nothing needs you", note(doing), answerButtons(sprint.actions, sprint, null));
  }
  if (sprint.reason === "acceptance") {
    const byHand = sprint.trust.criteria.manual;
    const body = h(
      "p",
      `Gates: ${sprint.trust.gates?.summary} `,
      byHand && `${counted(byHand, "criterion is", "criteria are")} yours to try by hand.`,
    );
    return callout(
      "busy",
      PAUSES.acceptance,
      body,
      h("a.button.primary", { href: addressOf({ view: "proof" }) }, "Review the proof"),
    );
  }
  const waive = sprint.waivable.length ? ["waive"] : [];
  const buttons = answerButtons([...sprint.actions, ...waive], { ...sprint, id: "review" }, "resume");
  return callout(
    sprint.reason === "host" ? "calm" : "warn",
    PAUSES[sprint.reason] ?? "The sprint is paused",
    said,
    buttons,
  );
}

function criteriaStanding(criteria) {
  const total = sumOf(Object.values(criteria));
  const others = Object.entries(CRITERIA_RESULTS).filter(([result]) => criteria[result]);
  const standing = criteria.failed
    ? "failed"
    : criteria.untested || criteria.unproven
      ? "untested"
      : criteria.passed && !criteria.pending
        ? "passed"
        : "";
  return [
    standing,
    total
      ? `${number(criteria.passed ?? 0)} of ${counted(total, "criterion", "criteria")} proved by tests`
      : "No acceptance criteria",
    others.map(([result, said]) => `${number(criteria[result])} ${said}`).join(" · "),
  ];
}

function trustCard({ trust }) {
  const item = (view, standing, title, detail, extra) =>
    h("li", sign(standing), h("div", h("p", link({ view }, title), " ", extra), detail && note(detail)));
  const reviewItem = (review) =>
    item(
      "delphi",
      review.degraded && review.verdict === "APPROVED" ? "degraded" : review.verdict,
      `${reviewName(review)}: ${words(review.verdict).toLowerCase()}`,
      `${counted(review.experts.length, "expert")} · ${counted(review.rounds, "round")} · consensus ${percent(100 * review.consensus)}`,
      degradedBadge(review),
    );
  const { gates, exceptions } = trust;
  return card(
    "The evidence",
    h(
      "ul.rows.evidence",
      gates
        ? item("quality", gates.verdict, `Gates on ${gates.scope}: ${gates.verdict}`, sentence(gates.summary))
        : item("quality", "", "No gate has run yet"),
      item("proof", ...criteriaStanding(trust.criteria)),
      trust.reviews.map(reviewItem),
      item(
        "proof",
        exceptions ? "error" : "pass",
        exceptions ? counted(exceptions, "skip or waiver", "skips or waivers") : "No task skipped, no finding waived",
      ),
    ),
  );
}

function catchesCard({ trust }) {
  const item = (each) =>
    h(
      "li",
      h("span.tag", each.gate),
      h("p", taskLink(each.task), " ", prose(each.message), each.times > 1 && h("span.note", ` ${each.times} times`)),
    );
  const more = trust.caught - sumOf(trust.catches.map((each) => each.times));
  return (
    trust.caught > 0 &&
    card(
      "Caught before it landed",
      h("ul.rows", trust.catches.map(item)),
      more > 0 && note(`And ${number(more)} earlier.`),
    )
  );
}

const liveOutput = () => (state.route.sprint ? [] : state.output);

function workingCard(sprint) {
  if (sprint.status !== "running" && sprint.reason !== "host") return null;
  const lastLine = (speaker) => speaker?.text.trim() && h("p.note.last-line", speaker.text.trim().split("\n").at(-1));
  const ofTask = (task) =>
    h(
      "li",
      sign("working"),
      h(
        "div",
        h("p", taskLink(task.id), " ", task.title),
        note(stageOf(task)),
        lastLine(liveOutput().find((each) => each.task === task.id)),
      ),
    );
  const ofSprint = (speaker) =>
    h("li", sign("working"), h("div", h("p", sentence(speaker.role)), note(speaker.agent), lastLine(speaker)));
  const items = [
    ...liveOutput()
      .filter((each) => !each.task)
      .map(ofSprint),
    ...sprint.working.map(ofTask),
  ];
  return items.length > 0 && card("At work now", h("ul.rows", items));
}

function overviewView(sprint) {
  const recent = sprint.recent.map((each) => h("li", clock(each.at), h("span", prose(each.text))));
  return [
    sprintHeading(sprint),
    standingCallout(sprint),
    phaseTrack(sprint),
    sprintTiles(sprint),
    h(
      "div.columns",
      h("div.column", trustCard(sprint), catchesCard(sprint), outputsCard(sprint)),
      h(
        "div.column",
        workingCard(sprint),
        learningsCard(sprint),
        recent.length > 0 && card("Latest events", h("ul.rows.events", recent)),
      ),
    ),
  ];
}
