// The parts of the account that hold the evidence: changed behaviour, changed tests, and each criterion's proof.

const REQUIREMENTS_SHOWN = 50;
const TESTS_SHOWN = 2;
const WHOLE_TEST_LINES = 12;

function behaviourPart({ behaviour, screenshots, pictures }) {
  return part(
    "Behaviour that changed",
    behaviour.length + screenshots.length + pictures.length,
    "",
    firstOf("behaviour", behaviour, POINTS_SHOWN, differenceItem),
    screenshotsOf(screenshots),
    picturesOf(pictures),
  );
}

/** Of a long test, only the lines that differ and their neighbours are shown. */
function versionOf(label, lines, kind) {
  if (!lines.length) return h("p.notice.bad", "It is gone.");
  const differs = lines.map(([, isChanged]) => isChanged);
  const isWhole = lines.length <= WHOLE_TEST_LINES || !differs.includes(true);
  const isKept = (at) => isWhole || differs[at - 1] || differs[at] || differs[at + 1];
  const line = ([said], at) =>
    isKept(at)
      ? h("span", { class: differs[at] && kind, style: { "--indent": `${said.search(/\S|$/) + 2}ch` } }, said, "\n")
      : (at === 0 || isKept(at - 1)) && h("span.note", "⋯\n");
  return scroller("pre.version", label, lines.map(line));
}

function oldTestsPart({ old_tests: tests }) {
  const item = ({ test, before, after, allowed }) =>
    h(
      "div.item",
      h("div.title", h("h3", pathOf(test)), note(prose(sentence(allowed)))),
      beforeAndAfter(versionOf("Before", before, "removed"), versionOf("After", after, "added")),
    );
  return part("Old tests that changed", tests.length, "", firstOf("old tests", tests, POINTS_SHOWN, item));
}

function testsOf({ tests }) {
  const test = ({ name, assertions, shown }) =>
    h(
      "div.test",
      h("p", pathOf(name)),
      assertions.map((each) => h("p", h("code", each))),
      note(prose(shown)),
    );
  const rest = tests.slice(TESTS_SHOWN);
  return [
    tests.slice(0, TESTS_SHOWN).map(test),
    rest.length > 0 && h("details", h("summary", counted(rest.length, "more test")), rest.map(test)),
  ];
}

function criterionPoint(criterion) {
  const { id, text, result, standing, untried, checked } = criterion;
  return point(untried ? badge("untested", "Tagged only") : badge(result, sentence(standing)), [
    h("p", h("strong.id", id), " ", prose(text)),
    testsOf(criterion),
    note(joined([untried, checked].map(sentence))),
  ]);
}

function criteriaPart({ requirements }) {
  const item = ({ id, title, is_task: isTask, commit, unbuilt, criteria }) =>
    h(
      "div.item",
      h("div.title", h("h3", isTask ? taskLink(id) : id, " ", title), commitOf(commit)),
      criteria.length
        ? h("ul.points", criteria.map(criterionPoint))
        : note(unbuilt && [badge(unbuilt, sentence(unbuilt)), " "], "It states no criterion."),
    );
  const count = sumOf(requirements.map((each) => each.criteria.length));
  return countedCard("Criteria and their proof", count, "", firstOf("proof", requirements, REQUIREMENTS_SHOWN, item));
}
