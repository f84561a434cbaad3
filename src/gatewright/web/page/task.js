// One task: each attempt on a timeline, and what its agent is saying now.

function answerStep(step) {
  const cost = [
    step.agent,
    duration(step.seconds),
    step.tokens > 0 && `${compact(step.tokens)} tokens`,
    isNumber(step.cost_usd) && dollars(step.cost_usd),
  ];
  return [
    // An agent's verdict is only its word, so it is not dressed like that of the gates.
    h(
      "p",
      h("strong", sentence(step.role)),
      step.verdict && [" said ", h("span.tag", step.verdict)],
      h("span.note", " · ", joined(cost)),
    ),
    step.problem && h("p.notice.warn.lines", prose(sentence(step.problem))),
    h(
      "div.texts",
      onDemand("Prompt", step.prompt),
      onDemand("Reply", step.reply),
      onDemand(`Diff (${counted(step.files, "file")})`, step.diff),
    ),
  ];
}

function gatesStep(step) {
  const refuses = (gate) => gate.status === "FAIL" || gate.status === "ERROR";
  return [
    h("p", h("strong", "Gates"), " ", badge(step.verdict), " ", h("span.note", sentence(step.summary))),
    step.gates.filter(refuses).map(gateCard),
    h(
      "div.texts",
      step.gates.filter((gate) => !refuses(gate)).map((gate) => findingsOf(gate, gate.name)),
    ),
  ];
}

function stepItem(step) {
  const body = { answer: answerStep, gates: gatesStep }[step.kind]?.(step) ?? h("p.lines", prose(step.text));
  return h("li", clock(step.at), h("div.step", body));
}

function attemptCard({ outcome, steps }, at, task) {
  const isOpen = task.stage && at === task.attempts.length - 1;
  return h(
    "section.card",
    { "data-key": `attempt ${at}` },
    h(
      "div.title",
      h("h2", `Attempt ${at + 1}`),
      outcome ? badge(outcome.kind, outcome.text) : isOpen && badge(task.lane, LANES[task.lane]),
    ),
    h("ol.timeline", steps.map(stepItem)),
  );
}

function outputCard(task) {
  const [speaker] = speakersOf(task.id);
  if (!speaker) return null;
  return h(
    "section.card",
    { "data-key": "output" },
    h(
      "div.title",
      h("h2", `The ${speaker.role}'s output`),
      badge("working", "Live"),
      h("span.note", joined([speaker.agent, elapsed(speaker.since)])),
    ),
    speaker.text
      ? scroller("div.output", "The agent's output", h("pre", speaker.text))
      : note("It has said nothing yet."),
  );
}

function standingOfTask(task) {
  const why = [
    h("p.lines", prose(task.reason)),
    task.kept_on && note("Its work is on the branch ", h("code", task.kept_on), "."),
    heldUp(task),
    commandNotes(task),
  ];
  const isStuck = task.lane === "stuck";
  return callout(
    isStuck ? "bad" : "calm",
    LANES[task.lane],
    why,
    answerButtons(task.actions, task, isStuck ? undefined : null),
    task.causes.length > 0 && h("ul.rows", task.causes.map(stuckItem)),
  );
}

function haltCallout(task, sprint) {
  const said = [h("p.lines", prose(sprint.message)), note("This task goes on from its last finished step.")];
  return callout("warn", LANES[task.lane], said, answerButtons(sprint.actions, sprint));
}

function taskView(task, sprint) {
  const links = (ids) => ids.length > 0 && joined(ids.map(taskLink), ", ");
  const criteria = task.criteria.map((each) => h("li", h("span.tag", each.id), h("span", prose(each.text))));
  const hasMore = task.description.trim() !== task.title;
  return [
    h(
      "div.heading",
      h("p.note", link({ view: "board" }, "Board"), " / ", task.id),
      h("div.title", h("h1", task.title), badge(task.lane, stateOf(task))),
      facts([
        ["Type", task.type],
        ["Step", task.stage && joined([task.stage, elapsed(task.since)])],
        ["Commit", commitOf(task.commit)],
        ["Needs", links(task.depends_on)],
        ["Needed by", links(task.needed_by)],
      ]),
    ),
    hasHalted(task) ? haltCallout(task, sprint) : task.reason && standingOfTask(task),
    (hasMore || criteria.length > 0) &&
      card(
        "What is asked",
        hasMore && h("p.lines", prose(task.description)),
        criteria.length > 0 && h("ul.rows", criteria),
      ),
    outputCard(task),
    task.attempts.map((attempt, at) => attemptCard(attempt, at, task)),
    !task.attempts.length && note("No agent has answered yet."),
  ];
}
