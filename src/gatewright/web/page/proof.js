// The acceptance screen: the sprint's one account, in its order, beside the buttons that answer it.

const DECISIONS = {
  stuck: ["stuck", "Stuck"],
  gates: ["fail", "Gates"],
  review: ["fail", "Review"],
  behaviour: ["error", "Unintended"],
  unproven: ["unproven", "Not proven"],
  "by hand": ["manual", "Try by hand"],
  edits: ["error", "Your edits"],
};
const GATES_SAID = { PASS: "passed", WAIVED: "waived", FAIL: "failed", ERROR: "could not run", SKIP: "none applied" };
const POINTS_SHOWN = 12;

function countedCard(title, count, tone, body) {
  const heading = h("h2", title, " ", h("span.count", number(count)));
  return h("section.card.part", { class: tone, "data-key": title }, heading, body);
}

/** A part of the account. One that is empty is left out. */
const part = (title, count, tone, ...body) => count > 0 && countedCard(title, count, tone, body);

const points = (name, items, show) =>
  items.length > 0 && firstOf(name, items, POINTS_SHOWN, show, (shown) => h("ul.points", shown));

const point = (label, body) => h("li", h("div", label), h("div.said", body));

function concernPoint(concern) {
  const isOpen = !concern.is_settled;
  const answer = concern.fix
    ? note("It became ", taskLink(concern.fix), ".")
    : isOpen && answerButtons(["fix"], concern, null);
  const remarks = concern.remarks.map((each) => note(prose(sentence(each))));
  const said = h("div", h("p", prose(concern.text)), note("From ", concern.by), remarks);
  return point(badge(isOpen ? "error" : "", `Concern ${concern.id}`), h("div.spread", said, answer));
}

function decisionPoint({ kind, text, task }) {
  const answer = kind === "stuck" && h("p", link({ view: "board", task }, `Open ${task}`));
  return point(badge(...(DECISIONS[kind] ?? ["error", sentence(kind)])), [h("p.lines", prose(text)), answer]);
}

const hasFailure = ({ decisions }) => decisions.some(({ kind }) => toneOf(DECISIONS[kind]?.[0]) === "bad");
const toDecide = ({ concerns, decisions }) => concerns.length + decisions.length;

function decisionsPart(account, sprint) {
  return part(
    isOver(sprint) ? "Left open" : "Needs your decision",
    toDecide(account),
    hasFailure(account) ? "bad" : "warn",
    points("concerns", account.concerns, concernPoint),
    points("decisions", account.decisions, decisionPoint),
  );
}

function excusesPart({ excuses, settled }) {
  const line = ({ text, reason, task }) =>
    h("p", task && [taskLink(task), " "], prose(text), reason && h("span.note", " — ", prose(reason)));
  const ofKind = ([kind, all]) => {
    const shown = firstOf(`excuses ${kind}`, all, POINTS_SHOWN, line);
    return point(badge(toneOf(kind) === "warn" ? kind : "skip", sentence(kind)), shown);
  };
  return part(
    "Waived, sampled, skipped or excused",
    excuses.length + settled.length,
    "",
    points("excuses", [...Map.groupBy(excuses, (each) => each.kind)], ofKind),
    settled.length > 0 &&
      h(
        "details",
        h("summary", `${counted(settled.length, "concern")} that a later step settled`),
        points("settled", settled, concernPoint),
      ),
  );
}

function warningsPart({ warnings }) {
  const warning = (text) => point(badge("error", "Warning"), h("p.lines", prose(text)));
  return part("Warnings", warnings.length, "", points("warnings", warnings, warning));
}

function filesPart({ files, edits, learnings, diff }) {
  const own = ({ task, has_landed: hasLanded, diff: key }) => [
    h("h3", "Your own edits", task && [", as ", taskLink(task)]),
    !hasLanded && h("p.notice.warn", "They ship too when you accept, once the gates and the experts have passed them."),
    filesOf(key),
  ];
  return part(
    "Files",
    new Set([files, ...edits.map((each) => each.files)].flat().map((each) => each.path)).size,
    "",
    diff && filesOf(diff),
    edits.map(own),
    learnings.length > 0 && [
      h("h3", "Learnings that go into AGENTS.md"),
      h(
        "ul.rows",
        learnings.map((each) => h("li", h("p", prose(each)))),
      ),
    ],
  );
}

const gatesRow = (verdict, detail) =>
  evidenceItem("quality", verdict, `Gates: ${GATES_SAID[verdict] ?? "not yet run"}`, detail);

function summaryRows(account, { trust, stuck_count: stuck }) {
  const [standing, proved, rest] = criteriaStanding(trust.criteria);
  const { verdict, gates, old_tests: oldTests, excuses, warnings } = account;
  const unseen = excuses.filter((each) => each.kind === "not seen").length;
  return h(
    "ul.rows.evidence",
    stuck > 0 && evidenceItem("board", "stuck", `${counted(stuck, "task needs", "tasks need")} you`),
    ["FAIL", "ERROR"].includes(trust.gates?.verdict)
      ? gatesRow(trust.gates.verdict, `On ${trust.gates.scope}: ${trust.gates.summary}`)
      : gatesRow(verdict, sentence(gates)),
    evidenceItem(null, standing, proved, rest),
    trust.reviews.slice(-1).map(reviewEvidence),
    oldTests.length > 0 && evidenceItem(null, "error", `${counted(oldTests.length, "old test")} changed`),
    trust.exceptions > 0 && exceptionsEvidence(null, trust.exceptions),
    unseen > 0 && evidenceItem(null, "skip", `${counted(unseen, "thing")} that the gates did not see`),
    warnings.length > 0 && evidenceItem(null, "error", counted(warnings.length, "warning")),
  );
}

function decisionPanel(account, sprint) {
  const actions = sprint.actions.filter((each) => each === "accept" || each === "reject");
  const open = toDecide(account);
  const { worktree } = sprint.outputs;
  const mayAccept = actions.includes("accept");
  const standing = sprint.message && !(mayAccept && sprint.reason === "acceptance") && prose(sprint.message);
  const commands = { answers: sprint.answers.filter((each) => actions.includes(each.answer)) };
  return h(
    "section.card.decision",
    { "data-key": "decision" },
    h("h2", mayAccept ? "Your decision" : "Where it stands"),
    open > 0 &&
      !isOver(sprint) &&
      h(
        "p.notice",
        { class: hasFailure(account) ? "bad" : "warn" },
        h("strong", counted(open, "point needs", "points need"), " your judgement."),
      ),
    standing && h("p.note.lines.clamped", standing),
    summaryRows(account, sprint),
    // With something open, no answer is pressed on the person.
    answerButtons(actions, { ...sprint, edits: account.unseen }, open ? null : "accept"),
    commandNotes(commands),
    actions.length > 0 &&
      h(
        "div.ways",
        note("Try it with ", h("code", account.try)),
        worktree && h("details", h("summary", "Edit it yourself"), h("p", pathOf(worktree))),
      ),
  );
}

function proofView(account, sprint) {
  if (!account.requirements.length)
    return empty("Nothing to prove yet", "The requirements appear when the sprint has a plan.");
  return [
    sprintHeading(sprint),
    h(
      "div.account",
      decisionPanel(account, sprint),
      h(
        "div.column",
        decisionsPart(account, sprint),
        behaviourPart(account),
        oldTestsPart(account),
        criteriaPart(account),
        excusesPart(account),
        warningsPart(account),
        filesPart(account),
      ),
    ),
  ];
}
