// A Delphi review, from the JSON of `review`. The page adds each round's opinions.

const REVIEW_NAMES = new Map([
  ["design", "Design review"],
  ["code-walkthrough", "Code walkthrough"],
  ["test-changes", "Test change review"],
]);
const POSITIONS = { must_fix: "must fix", acceptable: "acceptable" };

const reviewName = (review) => REVIEW_NAMES.get(review.mode) ?? "Delphi review";
const degradedBadge = (review) => review.degraded === true && badge("degraded", "[DEGRADED]");
const asPercent = (share) => (share <= 1 ? 100 * share : share);

function expertsTable(review) {
  const opinions = listOf(review.opinions);
  const rounds = [...new Set(opinions.map((each) => each.round))].sort((a, b) => a - b);
  const inRound = (expert, round) => {
    const said = opinions.filter((each) => each.expert === expert.id && each.round === round);
    const line = (each) => {
      const raised = each.issues.map((issue) =>
        h("li", h("p", `${sentence(issue.severity)}: `, prose(issue.description))),
      );
      return [
        h("p", badge(each.verdict), review.parts > 1 && h("span.note", ` part ${each.part + 1}`)),
        raised.length > 0 && h("details", h("summary", counted(raised.length, "issue")), h("ul.rows.note", raised)),
      ];
    };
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

function issueItem(issue) {
  const positions = Object.entries(fieldsOf(issue.positions));
  return h(
    "li",
    h("span.tag", joined([issue.id, issue.severity].map(textOf), " ")),
    h(
      "div",
      h("p", issue.disputed && h("strong", "Disputed: "), prose(issue.description ?? issue)),
      note(
        joined([
          issue.where && h("code", textOf(issue.where)),
          ...positions.map(([expert, held]) => `${expert}: ${POSITIONS[held] ?? "no position"}`),
        ]),
      ),
    ),
  );
}

function consensusOf({ consensus, threshold, rounds, verdict }) {
  if (!isNumber(consensus)) return null;
  const needed = isNumber(threshold) ? asPercent(threshold) : null;
  return h(
    "div.consensus",
    h(
      "p",
      h("strong", `Consensus ${percent(asPercent(consensus))}`),
      isNumber(rounds) && ` after ${counted(rounds, "round")}`,
    ),
    bar(asPercent(consensus), toneOf(verdict), needed),
    isNumber(needed) && note(`Threshold ${percent(needed)}`),
  );
}

function reviewCard(review) {
  const issues = listOf(review.issues);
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
    review.error && h("p.notice.warn", prose(sentence(textOf(review.error)))),
    review.degraded === true &&
      h(
        "p.notice.warn",
        review.degradation_reason && prose(`${sentence(textOf(review.degradation_reason))}. `),
        "These opinions are not independent: review again with experts on two providers.",
      ),
    consensusOf(review),
    expertsTable(review),
    issues.length > 0 && [h("h3", "Open issues and disagreements"), h("ul.rows", issues.map(issueItem))],
    review.disagreement && h("p.lines", textOf(review.disagreement)),
    review.verdict && !issues.length && !review.disagreement && note("No open disagreements."),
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
