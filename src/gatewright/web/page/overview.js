// The first view: what needs the person, where the sprint stands, and why what landed can be trusted.

const ENDINGS = { failed: "The sprint failed", discarded: "The work was discarded", abandoned: "Nothing was built" };
const CRITERIA_RESULTS = {
  failed: "failed",
  untested: "without a test",
  unproven: "not proven by their tests",
  tagged: "only tagged",
  manual: "to try by hand",
  skipped: "skipped",
  pending: "still to build",
};

const isOver = (sprint) => sprint.status !== "running" && sprint.status !== "paused";
const callout = (tone, title, body, buttons, ...below) =>
  h(
    "section.callout",
    { class: tone, "data-key": "callout" },
    h("div.spread", h("div", h("h2", title), body), buttons),
    below,
  );

function standingCallout(sprint) {
  const said = h("p.lines", prose(sprint.message));
  if (isOver(sprint)) return callout(toneOf(sprint.outcome), ENDINGS[sprint.outcome] ?? "The sprint is done", said);
  if (sprint.actions[0] !== "accept") return waitingCallout(sprint);
  const { concerns, gates, criteria } = sprint.trust;
  const body = h(
    "p",
    concerns > 0 && h("strong", `${counted(concerns, "concern is", "concerns are")} open. `),
    gates && `${sentence(gates.summary)} `,
    criteria.manual && `${counted(criteria.manual, "criterion is", "criteria are")} yours to try by hand.`,
  );
  const proof = h("a.button.primary", { href: addressOf({ view: "proof" }) }, "Review the proof");
  return callout(concerns || gates?.verdict !== "PASS" ? "warn" : "busy", "Ready for your acceptance", body, proof);
}

function criteriaStanding(criteria) {
  const total = sumOf(Object.values(criteria));
  const others = Object.entries(CRITERIA_RESULTS).filter(([result]) => criteria[result]);
  const standing = criteria.failed
    ? "failed"
    : criteria.untested || criteria.unproven || criteria.tagged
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

const evidenceItem = (view, standing, title, detail, extra) =>
  h("li", sign(standing), h("div", h("p", view ? link({ view }, title) : title, " ", extra), detail && note(detail)));

const reviewEvidence = (review) =>
  evidenceItem(
    "delphi",
    review.degraded && review.verdict === "APPROVED" ? "degraded" : review.verdict,
    `${reviewName(review)}: ${words(review.verdict).toLowerCase()}`,
    isLight(review)
      ? "One expert (the light path)"
      : `${review.experts.length} experts · ${counted(review.rounds, "round")} · consensus ${percent(100 * review.consensus)}`,
    degradedBadge(review),
  );

const exceptionsEvidence = (view, count) =>
  count
    ? evidenceItem(view, "error", counted(count, "skip or waiver", "skips or waivers"))
    : evidenceItem(view, "pass", "No task skipped, no finding waived");

function trustCard({ trust }) {
  const { gates, exceptions, concerns } = trust;
  return card(
    "The evidence",
    h(
      "ul.rows.evidence",
      concerns > 0 && evidenceItem("proof", "error", counted(concerns, "open concern")),
      gates
        ? evidenceItem("quality", gates.verdict, `Gates on ${gates.scope}: ${gates.verdict}`, sentence(gates.summary))
        : evidenceItem("quality", "", "No gate has run yet"),
      evidenceItem("proof", ...criteriaStanding(trust.criteria)),
      trust.reviews.map(reviewEvidence),
      exceptionsEvidence("proof", exceptions),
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
