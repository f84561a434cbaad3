// Where a sprint stands, from the JSON of `status`. The page and the sprint's widget both show these.

const PHASES = ["Isolate", "Think", "Plan", "Build", "Review", "UAT", "Feedback", "Ship", "Land", "Cleanup"];
const FIRST_PHASE = -1;
const LEARNINGS_SHOWN = 5;
const PHASE_SIGNS = { done: "done", active: "running", stopped: "failed", skipped: "skip", "to come": "" };
const SHIPPING = ["Ship", "Land"];

const outcomeOf = (sprint) => sprint.standing ?? sprint.outcome ?? sprint.status;

function phaseState(sprint, phase) {
  if (sprint.outcome === "discarded" && SHIPPING.includes(PHASES[phase - FIRST_PHASE])) return "skipped";
  if (!isNumber(sprint.phase) || phase > sprint.phase) return "to come";
  if (phase < sprint.phase) return sprint.phases_entered?.includes(phase) === false ? "skipped" : "done";
  if (sprint.status === "failed") return "stopped";
  return ["completed", "merged"].includes(sprint.status) ? "done" : "active";
}

function phaseTrack(sprint) {
  const step = (name, at) => {
    const state = phaseState(sprint, at + FIRST_PHASE);
    const shown = state === "active" && sprint.status === "paused" ? outcomeOf(sprint) : PHASE_SIGNS[state];
    return h(
      "li",
      { class: toneOf(shown), "aria-current": state === "active" && "step", title: state },
      sign(shown),
      name,
      h("span.unseen", `: ${state}`),
    );
  };
  return h("ol.track", { "aria-label": "Phases" }, PHASES.map(step));
}

function progressOf({ req_progress: progress, reqs }) {
  if (isNumber(progress?.total)) return { done: isNumber(progress.done) ? progress.done : 0, total: progress.total };
  const isDone = (each) => each.done === true || ["done", "completed"].includes(each.status ?? each.state);
  return { done: listOf(reqs).filter(isDone).length, total: listOf(reqs).length };
}

function requirementsTile(sprint) {
  const { done, total } = progressOf(sprint);
  if (!total) return h("div.tile", h("h2", "Requirements"), h("p.figure.unknown", "None yet"));
  const skipped = isNumber(sprint.req_skipped) ? sprint.req_skipped : 0;
  const left = total - done - skipped;
  const rest = joined([left > 0 && `${number(left)} to go`, skipped > 0 && `${number(skipped)} skipped`]);
  return tile(
    "Requirements",
    [number(done), h("small", ` of ${number(total)} done`)],
    bar((100 * done) / total, left ? "busy" : skipped ? "warn" : "good"),
    note(rest.length ? rest : "None left"),
  );
}

function testsTile(gate, { tests_passed: passed, tests_failed: failed }) {
  const figure = isNumber(passed) && [number(passed), h("small", " passed")];
  return gateTile("Tests", gate, figure, isNumber(failed) && note(`${number(failed)} failed`));
}

function spendTile({ spend: { tokens, cost_usd: cost, seconds }, estimated_usd: estimated, budget }) {
  const [first, ...others] = [
    isNumber(cost) && dollars(cost),
    tokens > 0 && `${compact(tokens)} tokens`,
    isNumber(seconds) && duration(seconds),
  ].filter(Boolean);
  const rest = isNumber(cost) ? others : [...others, "no cost reported"];
  return tile(
    "Spend",
    first,
    rest.length > 0 && note(sentence(rest.join(" · "))),
    estimated > 0 && note(`Tokens with no price count as ${dollars(estimated)}${isNumber(cost) ? " more" : ""}`),
    budget && note("Cap: ", textOf(budget)),
  );
}

function sprintTiles(sprint) {
  const metrics = fieldsOf(sprint.metrics);
  return h(
    "div.tiles",
    requirementsTile(sprint),
    testsTile(sprint.gates?.tests, metrics),
    coverageTile(sprint.gates?.coverage, metrics.coverage_pct),
    sprint.spend && spendTile(sprint),
  );
}

function learningsCard(sprint) {
  const latest = listOf(sprint.learnings).slice(-LEARNINGS_SHOWN).reverse();
  const item = (each) =>
    h("li", each.category && h("span.tag", textOf(each.category)), h("span", prose(each.summary ?? each.text ?? each)));
  return card("Latest learnings", latest.length ? h("ul.rows.learnings", latest.map(item)) : note("None yet."));
}

function outputsCard(sprint) {
  const output = ([name, value]) => {
    const text = textOf(value);
    return [sentence(words(name)), text && (text.startsWith("/") ? pathOf(text) : h("span.lines", prose(text)))];
  };
  const outputs = facts(Object.entries(fieldsOf(sprint.outputs)).map(output));
  return card("Phase outputs", outputs ? h("div.stacked", outputs) : note("None yet."));
}

function sprintHeading(sprint) {
  return h(
    "div.heading",
    h("h1", textOf(sprint.title ?? `Sprint ${textOf(sprint.id)}`)),
    h(
      "p.byline",
      sprint.status && badge(outcomeOf(sprint), sentence(words(outcomeOf(sprint)))),
      sprint.title && h("span", "Sprint ", sprint.id),
      sprint.branch && h("code", textOf(sprint.branch)),
      sprint.started && h("span", "Started ", moment(sprint.started)),
    ),
  );
}
