// The gates, from the JSON of `check`. The page, the report and the quality widget all show this.

const GATE_ORDER = ["bad", "warn", "idle", "good", "skip"];
const IN_PERCENT = new Set(["coverage", "alignment", "duplicates", "mutation"]);
const FINDINGS_SHOWN = 100;
const STUCK_SHOWN = 5;
const VERDICTS = new Map([
  ["PASS", "The gates passed"],
  ["FAIL", "The gates failed"],
  ["ERROR", "A gate could not run"],
  ["WAIVED", "The gates passed only by a waiver"],
  ["SKIP", "No gate applied, so nothing was checked"],
]);

function findingItem(finding) {
  const place = joined([finding.file, finding.line].map(textOf), ":").join("");
  const kind = finding.waived ? "waived" : textOf(finding.severity);
  return h(
    "li",
    h("p", kind && h("span.tag", kind), " ", place && h("code", place), " ", prose(finding.message ?? finding)),
    finding.waived && note(`Let through by ${textOf(finding.waived.by)}: `, textOf(finding.waived.reason)),
    finding.detail && scroller("pre", "The tool's own words", textOf(finding.detail)),
    finding.id && note(h("code", textOf(finding.id))),
  );
}

function findingsOf(gate, label) {
  const findings = listOf(gate.findings);
  if (!findings.length) return null;
  return h(
    "details",
    { open: ["FAIL", "WAIVED"].includes(standingOf(gate)) },
    h("summary", label && `${label}: `, counted(findings.length, "finding")),
    h("ul.findings", findings.slice(0, FINDINGS_SHOWN).map(findingItem)),
    findings.length > FINDINGS_SHOWN &&
      note(`${number(findings.length - FINDINGS_SHOWN)} more are in the JSON report.`),
  );
}

function gateCard(gate) {
  const measure = (value) => (isNumber(value) ? (IN_PERCENT.has(gate.name) ? percent : number)(value) : textOf(value));
  const warnings = Array.isArray(gate.warnings) ? gate.warnings.length : gate.warnings;
  const tone = toneOf(standingOf(gate));
  return h(
    "section.card.gate",
    { class: tone, "data-key": textOf(gate.name) },
    h("div.title", h("h3", textOf(gate.name)), badge(standingOf(gate) || "unknown")),
    gate.summary && h("p", prose(gate.summary)),
    facts([
      ["Tool", textOf(gate.tool)],
      ["Metric", measure(gate.metric)],
      ["Threshold", measure(gate.threshold)],
      ["Coverage", isNumber(gate.coverage) ? percent(gate.coverage) : textOf(gate.coverage)],
      ["Warnings", !(tone === "skip" && !warnings) && textOf(warnings)],
    ]),
    findingsOf(gate),
  );
}

function differenceItem(difference) {
  return h(
    "div.item",
    h(
      "div.title",
      h("h3", h("code", textOf(difference.function))),
      difference.intended ? h("span.tag", "as intended") : badge("error", "No new test says so"),
      note(joined([difference.file, difference.line].map(textOf), ":")),
    ),
    scroller("pre", "The input", textOf(difference.input)),
    beforeAndAfter(
      scroller("pre.removed", "Before", textOf(difference.before)),
      scroller(difference.intended ? "pre.added" : "pre.notice.warn", "After", textOf(difference.after)),
    ),
  );
}

function behaviourOf(quality) {
  const differences = listOf(quality.behaviour).map(fieldsOf);
  return differences.length > 0 && card("Behaviour that changed", differences.map(differenceItem));
}

function gatesOf(quality) {
  const gates = Object.entries(fieldsOf(quality.gates)).map(([name, gate]) => ({ name, ...fieldsOf(gate) }));
  const rank = (gate) => GATE_ORDER.indexOf(toneOf(standingOf(gate)));
  return gates.sort((a, b) => rank(a) - rank(b));
}

function qualityHeading(quality, overall, verdict) {
  const stuck = listOf(quality.stuck).map(fieldsOf);
  // The gates may have passed all that they saw, while a task is stuck for another reason.
  const isHeldUp = stuck.length > 0 && toneOf(verdict) !== "bad";
  const depth = { quick: "A quick check, which stopped before the whole suite", suite: "Stopped after the test suite" };
  return h(
    "div.heading",
    h(
      "div.title",
      h("h1", isHeldUp ? `${textOf(stuck[0].task)} is stuck` : (VERDICTS.get(verdict) ?? "No verdict")),
      isHeldUp ? badge("stuck", "Stuck") : verdict && badge(verdict),
    ),
    facts([
      ["Project", textOf(quality.project)],
      ["Judged", textOf(quality.scope)],
      [quality.uncommitted === true ? "Uncommitted work on top of" : "Commit", commitOf(quality.commit)],
      ["Tree", commitOf(quality.tree)],
      ["Language", textOf(quality.language)],
      ["Time", (quality.judged_at ?? quality.generatedAt) && moment(quality.judged_at ?? quality.generatedAt)],
    ]),
    stuck
      .slice(0, STUCK_SHOWN)
      .map((each) => h("p.notice.bad", h("strong", textOf(each.task)), " is stuck. ", prose(each.reason))),
    stuck.length > STUCK_SHOWN && note(`${number(stuck.length - STUCK_SHOWN)} more are stuck.`),
    [
      ...listOf(overall.caveats),
      Object.hasOwn(depth, quality.depth) && `${depth[quality.depth]}.`,
      ...listOf(quality.notes),
    ]
      .filter(Boolean)
      .map((each) => h("p.notice.warn", prose(each))),
  );
}

/** A widget can load no picture, so the page brings those. */
function qualityView(quality, pictures) {
  const overall = fieldsOf(quality.overall);
  const gates = gatesOf(quality);
  if (!gates.length && !Object.keys(overall).length && !quality.delphi) {
    return empty(
      "No gate has run yet",
      "`gatewright check` runs the gates on a change, and so does every task of a sprint.",
    );
  }
  const having = (...standings) => gates.filter((gate) => standings.includes(standingOf(gate)));
  const tally = Object.entries({ FAIL: "failed", ERROR: "could not run", WAIVED: "only by a waiver", SKIP: "skipped" })
    .filter(([standing]) => having(standing).length)
    .map(([standing, said]) => `${having(standing).length} ${said}`);
  const group = (title, some) => some.length > 0 && [h("h2.group", title), h("div.gates", some.map(gateCard))];
  const { gatesPassed: passed, gatesTotal: total, score } = overall;
  const verdict = total === 0 ? "SKIP" : standingOf({ ...overall, status: overall.verdict });
  const letThrough = having("WAIVED", "PASS", "SKIP");
  return [
    qualityHeading(quality, overall, verdict),
    h(
      "div.tiles",
      tile(
        "Score",
        isNumber(score) && percent(score),
        isNumber(score) && [bar(score, toneOf(verdict)), note("Of the gates that apply")],
      ),
      tile(
        "Gates",
        isNumber(passed) && [number(passed), h("small", isNumber(total) && ` of ${number(total)}`, " passed")],
        note(joined(tally)),
      ),
      coverageTile(quality.gates?.coverage, overall.coverage_pct),
      shareTile("Alignment", quality.gates?.alignment, quality.testAlignment?.score),
    ),
    behaviourOf(quality),
    pictures,
    group(
      "Did not pass",
      gates.filter((gate) => !letThrough.includes(gate)),
    ),
    group("Waived", having("WAIVED")),
    group("Passed", having("PASS")),
    group("Skipped, which proves nothing", having("SKIP")),
    quality.delphi && reviewCard(quality.delphi),
  ];
}
