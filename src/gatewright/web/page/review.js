// A Delphi review, from the JSON of `review`. The page adds each round's opinions.

const REVIEW_NAMES = new Map([
  ["design", "Design review"],
  ["code-walkthrough", "Code walkthrough"],
  ["test-changes", "Test change review"],
]);
const POSITIONS = { must_fix: "must fix", acceptable: "acceptable", noted: "noted it" };

const reviewName = (review) => REVIEW_NAMES.get(review.mode) ?? "Delphi review";
const degradedBadge = (review) => review.degraded === true && badge("degraded", "[DEGRADED]");
const isLight = (review) => listOf(review.experts).length === 1;
const asPercent = (share) => (share <= 1 ? 100 * share : share);

function expertsTable(review) {
  const opinions = listOf(review.opinions);
  const rounds = [...new Set(opinions.map((each) => each.round))].sort((a, b) => a - b);
  const inRound = (expert, round) => {
    const said = opinions.filter((each) => each.expert === expert.id && each.round === round);
    const line = (each) => [
      h("p", badge(each.verdict), review.parts > 1 && h("span.note", ` part ${each.part + 1}`)),
      each.issues.map((issue) => note(`${sentence(issue.severity)}: `, prose(issue.description))),
    ];
    return said.length ? said.map(line) : note("No answer yet");
  };
  const row = (expert) => [
    [
      h("strong", textOf(expert.id)),
      " ",
      textOf(expert.role),
      note(joined([expert.model, expert.provider].map(textOf))),
    ],
    ...(rounds.length ? rounds.map((round) => inRound(expert, round)) : [badge(expert.verdict ?? "No answer yet")]),
  ];
  const heads = rounds.length ? rounds.map((round) => `Round ${round}`) : ["Verdict"];
  return listOf(review.experts).length > 0 && table(["Expert", ...heads], listOf(review.experts).map(row));
}

function issueItem(issue, ...more) {
  return h(
    "li",
    h("span.tag", joined([issue.id, issue.severity].map(textOf), " ")),
    h("div.issue", h("p", prose(issue.description ?? issue), " ", issue.where && h("code", textOf(issue.where))), more),
  );
}

function closingOf({ closing, closed_in: round }, review) {
  const closings = {
    accepted: ["pass", "Closed", `Every expert held it acceptable from round ${round} on. Nothing was changed for it.`],
    outvoted: ["waived", "Outvoted", "The review approved, though not every expert accepted this."],
    open: review.verdict ? ["fail", "Open", "It still stood when the review ended."] : ["", "Open", ""],
    noted: ["", "Noted", "A minor issue does not block."],
  };
  const [standing, label, said] = closings[closing];
  return h("p.note", badge(standing, label), " ", said);
}

function historyItem(history, review) {
  const round = ([count, held], at) => {
    // In the round in which an issue is raised, the others have not seen it.
    const said = Object.entries(held).filter(([, position]) => position || at > 0);
    const position = ([expert, each]) => [h("strong", expert), " ", POSITIONS[each] ?? "no position"];
    return [`Round ${count}`, joined(said.map(position), ", ")];
  };
  return issueItem(
    history.issue,
    review.parts > 1 && note(`In part ${history.part + 1}`),
    facts(Object.entries(history.held).map(round)),
    closingOf(history, review),
  );
}

/** A widget's JSON has only the issues that stayed open. */
function issuesOf(review) {
  const items = Array.isArray(review.histories)
    ? review.histories.map((each) => historyItem(each, review))
    : listOf(review.issues).map((each) => issueItem(each));
  if (!items.length) return review.verdict && review.histories && note("No expert raised an issue.");
  return [h("h3", review.histories ? "Issues" : "Open issues"), h("ul.rows.issues", items)];
}

function subjectOf({ mode, subject, commit, superseded }) {
  const what = mode === "design" ? "the spec" : "the tree";
  return (
    subject &&
    note(
      `It judged ${what} `,
      commitOf(subject),
      commit && [", of the commit ", commitOf(commit)],
      superseded ? ", and no longer counts." : ".",
    )
  );
}

function consensusOf(review) {
  const { consensus, threshold, rounds, verdict, degraded } = review;
  if (isLight(review)) return note("One expert, as the sprint took the light path, with no design review.");
  if (!isNumber(consensus)) return null;
  const needed = isNumber(threshold) ? asPercent(threshold) : null;
  return h(
    "div.consensus",
    h(
      "p",
      h("strong", `Consensus ${percent(asPercent(consensus))}`),
      isNumber(rounds) && ` after ${counted(rounds, "round")}`,
    ),
    bar(asPercent(consensus), toneOf(degraded === true ? "degraded" : verdict), needed),
    isNumber(needed) && note(`Threshold ${percent(needed)}`),
  );
}

function reviewCard(review) {
  const suggestions = listOf(review.suggestions);
  const unfinished = review.error ? badge("error", "No verdict") : badge("", "No verdict yet");
  return h(
    "section.card.review",
    h(
      "div.title",
      h("h2", reviewName(review)),
      review.verdict ? badge(review.verdict) : unfinished,
      degradedBadge(review),
      review.superseded && h("span.note", "Superseded"),
    ),
    subjectOf(review),
    review.error && h("p.notice.warn", prose(sentence(textOf(review.error)))),
    review.degraded === true &&
      h(
        "p.notice.warn",
        review.degradation_reason && prose(`${sentence(textOf(review.degradation_reason))}. `),
        "These opinions are not independent: review again with experts on two providers.",
      ),
    consensusOf(review),
    expertsTable(review),
    issuesOf(review),
    review.disagreement && h("p.lines", textOf(review.disagreement)),
    suggestions.length > 0 &&
      h(
        "details",
        h("summary", counted(suggestions.length, "suggestion")),
        h(
          "ul",
          suggestions.map((each) => h("li", prose(each))),
        ),
      ),
  );
}

function delphiView({ reviews }) {
  if (!reviews.length) return empty("No review yet", "Experts review the plan before BUILD, and the code before UAT.");
  const about =
    "Experts answer blind, and see each other's points only in later rounds. They can stop work, but only gates pass it.";
  return [h("div.heading", h("h1", "Delphi reviews"), note(about)), reviews.map(reviewCard)];
}
