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
  const isUnderWay = task.lane === "working" && at === task.attempts.length - 1;
  return h(
    "section.card",
    { "data-key": `attempt ${at}` },
    h(
      "div.title",
      h("h2", `Attempt ${at + 1}`),
      outcome ? badge(outcome.kind, outcome.text) : isUnderWay && badge("working", "Under way"),
    ),
    h("ol.timeline", steps.map(stepItem)),
  );
}

function outputCard(task) {
  const speaker = liveOutput().find((each) => each.task === task.id);
  if (!speaker) return null;
  return h(
    "section.card",
    { "data-key": "output" },
    h(
      "div.title",
      h("h2", `The ${speaker.role}'s output`),
      badge("working", "Live"),
      h("span.note", speaker.agent, " · since ", clock(speaker.since)),
    ),
    speaker.text
      ? scroller("div.output", "The agent's output", h("pre", speaker.text))
      : note("It has said nothing yet."),
  );
}

function taskView(task) {
  const links = (ids) => ids.length > 0 && joined(ids.map(taskLink), ", ");
  const why = [
    h("p.lines", prose(task.reason)),
    task.kept_on && note("Its work is on the branch ", h("code", task.kept_on), "."),
  ];
  const criteria = task.criteria.map((each) => h("li", h("span.tag", each.id), h("span", prose(each.text))));
  const hasMore = task.description.trim() !== task.title;
  return [
    h(
      "div.heading",
      h("p.note", link({ view: "board" }, "Board"), " / ", task.id),
      h("div.title", h("h1", task.title), badge(task.lane, sentence(words(task.state)))),
      facts([
        ["Type", task.type],
        ["Step", task.stage],
        ["Commit", commitOf(task.commit)],
        ["Needs", links(task.depends_on)],
        ["Needed by", links(task.needed_by)],
      ]),
    ),
    task.reason &&
      callout(
        task.lane === "stuck" ? "bad" : "calm",
        task.lane === "stuck" ? "Why it is stuck" : LANES[task.lane],
        why,
        answerButtons(task.actions, task),
      ),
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
