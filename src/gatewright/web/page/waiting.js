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
  const [shown, more] = firstOf("plan", plan, PLANNED_SHOWN);
  const item = (task) =>
    h(
      "li",
      h(
        "div",
        h("p", h("strong", taskLink(task.id)), " ", task.title),
        task.criteria.map((each) => note(each.id, " ", prose(each.text))),
      ),
    );
  return h("div", h("ul.rows", shown.map(item)), more);
}

function waitingCallout(sprint) {
  const { status, reason, stuck_count: stuck } = sprint;
  const isRunning = status === "running";
  const needed = stuck > 0 && `${counted(stuck, "task needs", "tasks need")} you`;
  const state = sprint.standing === "pausing" ? "Pausing" : PAUSES[reason];
  const title = joined([state, needed]).join("") || (isRunning ? "Nothing needs you" : "The sprint is paused");
  const element = callout(
    stuck ? "bad" : sprint.needs_person ? "warn" : "calm",
    title,
    [isRunning ? runningNote(sprint) : h("p.lines", prose(sprint.message)), commandNotes(sprint)],
    answerButtons(ownActions(sprint), sprint, isRunning || stuck ? null : undefined),
  );
  const more = stuck - sprint.stuck.length;
  if (stuck) element.append(h("ul.rows", sprint.stuck.map(stuckItem)));
  if (more) element.append(h("p", link({ view: "board" }, `${number(more)} more on the board`)));
  if (sprint.plan.length) element.append(planList(sprint.plan));
  return element;
}

const liveOutput = () => (state.route.sprint ? [] : state.output);
/** By the dashboard's clock, which ticks only while the sprint runs. */
const elapsed = (since) => state.clock && duration(Math.max(0, state.clock.now - since));

function workingCard(sprint) {
  const lastLine = (speaker) => speaker?.text.trim() && h("p.note.last-line", speaker.text.trim().split("\n").at(-1));
  const ofTask = (task) =>
    h(
      "li",
      sign(task.lane),
      h(
        "div",
        h("p", taskLink(task.id), " ", task.title),
        note(joined([stageOf(task), elapsed(task.since)])),
        lastLine(liveOutput().find((each) => each.task === task.id)),
      ),
    );
  const ofSprint = (speaker) =>
    h(
      "li",
      sign("working"),
      h("div", h("p", sentence(speaker.role)), note(joined([speaker.agent, elapsed(speaker.since)])), lastLine(speaker)),
    );
  const items = [
    ...liveOutput()
      .filter((each) => !each.task)
      .map(ofSprint),
    ...sprint.working.map(ofTask),
  ];
  const halted = sprint.working.every((task) => task.lane !== "working") && sprint.working[0];
  return items.length > 0 && card(halted ? LANES[halted.lane] : "At work now", h("ul.rows", items));
}
