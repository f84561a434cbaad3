// The tasks by state.

const LANES = {
  stuck: "Needs you",
  working: "At work",
  limited: "At a usage limit",
  interrupted: "Interrupted",
  paused: "Paused",
  unfinished: "Not finished",
  waiting: "Waiting",
  landed: "Landed",
  skipped: "Skipped",
};
const CARDS_SHOWN = 8;

const hasHalted = (task) => task.lane === "paused" || task.lane === "interrupted";
const stateOf = (task) => (hasHalted(task) || task.lane === "limited" ? LANES[task.lane] : sentence(words(task.state)));
const stageOf = (task) => joined([stateOf(task), task.stage, task.attempt > 1 && `attempt ${task.attempt}`]);

function taskCard(task) {
  const about = {
    landed: () => joined([commitOf(task.commit), task.attempt > 1 && `attempt ${task.attempt}`]),
    waiting: () => joined([stateOf(task), task.waits_for.length > 0 && `needs ${task.waits_for.join(", ")}`]),
  };
  return h(
    "li",
    { "data-key": task.id },
    h(
      "a.task",
      { class: toneOf(task.lane), href: addressOf({ view: "board", task: task.id }) },
      h("span", h("strong", task.id), " ", task.title),
      h("span.note.clamped", (about[task.lane] ?? stageOf)(task)),
    ),
  );
}

const laneOf = (lane, tasks) =>
  h(
    "section.lane",
    { "data-key": lane },
    h("h2", sign(lane), LANES[lane], " ", h("span.count", number(tasks.length))),
    firstOf(lane, tasks, CARDS_SHOWN, taskCard, (cards) => h("ul.cards", cards)),
  );

function boardView({ tasks }) {
  if (!tasks.length) return empty("No tasks yet", "They appear when the sprint has a plan.");
  const wanted = state.filter.trim().toLowerCase();
  const matching = tasks.filter((task) =>
    `${task.id} ${task.title} ${words(task.state)} ${task.lane} ${LANES[task.lane]}`.toLowerCase().includes(wanted),
  );
  const filter = (event) => {
    state.filter = event.target.value;
    render();
  };
  const inLane = (lane) => matching.filter((task) => task.lane === lane);
  const lanes = Object.keys(LANES).filter((lane) => inLane(lane).length);
  return [
    h(
      "div.heading.spread",
      h("h1", counted(tasks.length, "task")),
      h("input", {
        type: "search",
        placeholder: "Filter by id, title or state",
        "aria-label": "Filter the tasks",
        value: state.filter,
        oninput: filter,
      }),
    ),
    h("div.lanes", lanes.length ? lanes.map((lane) => laneOf(lane, inLane(lane))) : note("No task matches.")),
    graphCard(tasks, matching),
  ];
}
