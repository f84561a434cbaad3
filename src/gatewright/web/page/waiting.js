// What the sprint waits for, and what is under way. The server says which answers are open.

const PAUSES = {
  questions: "The brainstormer has questions",
  confirm: "The plan waits for you",
  budget: "The budget is spent",
  unavailable: "A provider or a service is down",
  refused: "The work was refused",
  error: "The sprint cannot go on",
  interrupted: "The sprint was interrupted",
  "pull-request": "The pull request is open",
  host: "It is the host agent's turn",
};
const PAUSING = "It pauses when its current steps have ended.";
const PLANNED_SHOWN = 10;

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
      heldUp(task),
      commandNotes(task),
    ),
    answerButtons(task.actions, task),
  );
}

const heldUp = ({ holds_up: others }) =>
  others.count > 0 && note("It holds up ", listedTasks(others, ({ id }) => taskLink(id)), ".");

function listedTasks({ first, count }, show) {
  return [joined(first.map(show), ", "), count > first.length && ` and ${number(count - first.length)} more`];
}

function runningNote(sprint) {
  if (sprint.standing === "pausing") return note(PAUSING);
  const limits = Object.entries(sprint.limits).map(
    ([agent, until]) => `The agent \`${agent}\` is at a usage limit until ${moment(until)}, and then goes on by itself.`,
  );
  const doing = prose(limits.join(" ") || `${PHASES[sprint.phase - FIRST_PHASE]} is under way.`);
  return note(doing, sprint.stuck_count > 0 && " You can retry a task now; pause the sprint for any other answer.");
}

/** A fix is offered beside its concern. */
const ownActions = (sprint) => sprint.actions.filter((each) => each !== "fix");

function planList(plan) {
  const item = (task) =>
    h(
      "li",
      h(
        "div",
        h("p", h("strong", taskLink(task.id)), " ", task.title),
        task.criteria.map((each) => note(each.id, " ", prose(each.text))),
      ),
    );
  return firstOf("plan", plan, PLANNED_SHOWN, item, (shown) => h("ul.rows", shown));
}

function waitingCallout(sprint) {
  const { status, reason, stuck_count: stuck } = sprint;
  const isRunning = status === "running";
  const needed = stuck > 0 && `${counted(stuck, "task needs", "tasks need")} you`;
  const state = sprint.standing === "pausing" ? "Pausing" : PAUSES[reason];
  const title = joined([state, needed]).join("") || (isRunning ? "Nothing needs you" : "The sprint is paused");
  const more = stuck - sprint.stuck.length;
  return callout(
    stuck ? "bad" : sprint.needs_person ? "warn" : "calm",
    title,
    [isRunning ? runningNote(sprint) : h("p.lines", prose(sprint.message)), commandNotes(sprint)],
    answerButtons(ownActions(sprint), sprint, isRunning || stuck ? null : undefined),
    stuck > 0 && h("ul.rows", sprint.stuck.map(stuckItem)),
    more > 0 && h("p", link({ view: "board" }, `${number(more)} more on the board`)),
    sprint.plan.length > 0 && h("div", planList(sprint.plan)),
  );
}

/** The agents that are speaking for a task, or with "" for the sprint itself. */
const speakersOf = (task) => (state.route.sprint ? [] : state.output.filter((each) => each.task === task));
/** By the dashboard's clock, which ticks only while the sprint runs. */
const elapsed = (since) => state.clock && duration(Math.max(0, state.clock.now - since));

function workingCard(sprint) {
  const lastLine = (speaker) => speaker?.text.trim() && h("p.note.last-line", speaker.text.trim().split("\n").at(-1));
  const row = (standing, title, details, speaker) =>
    h("li", sign(standing), h("div", h("p", title), note(joined(details)), lastLine(speaker)));
  const ofTask = (task) =>
    row(task.lane, [taskLink(task.id), " ", task.title], [stageOf(task), elapsed(task.since)], speakersOf(task.id)[0]);
  const ofSprint = (speaker) =>
    row("working", sentence(speaker.role), [speaker.agent, elapsed(speaker.since)], speaker);
  const items = [...speakersOf("").map(ofSprint), ...sprint.working.map(ofTask)];
  const halted = sprint.working.every((task) => task.lane !== "working") && sprint.working[0];
  return items.length > 0 && card(halted ? LANES[halted.lane] : "At work now", h("ul.rows", items));
}
