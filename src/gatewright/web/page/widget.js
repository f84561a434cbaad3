// A widget shows the JSON that the editor gives it.

function sprintWidget(sprint) {
  const isEmpty = !sprint.id && !sprint.status && !sprint.reqs && !(sprint.phase > FIRST_PHASE);
  if (isEmpty) return empty("No sprint yet", "Start one with `/sprint-flow`, or with `gatewright run`.");
  return [
    sprintHeading(sprint),
    sprint.message && h("p.notice.lines", prose(sprint.message)),
    listOf(sprint.answers).map((each) => note(textOf(each.does), " ", h("code", textOf(each.command)))),
    phaseTrack(sprint),
    sprintTiles(sprint),
    h("div.columns", learningsCard(sprint), outputsCard(sprint)),
  ];
}

function showWidget(name) {
  const view = name === "sprint" ? sprintWidget : qualityView;
  const show = () =>
    document.getElementById("gatewright").replaceChildren(h("main", view(fieldsOf(window.__WIDGET_DATA__))));
  show();
  // The editor may set the data in a script that follows this one.
  document.addEventListener("DOMContentLoaded", show);
}
