// The dependency graph, left to right. Of a large one it draws the part around one task, beside a map of all.

const GRAPH_LIMIT = 30;
const AROUND_LIMIT = 16;
const NODE = { width: 168, height: 52, across: 44, down: 12, passage: 4 };

/** How many tasks lie on the longest chain before each. */
function depthsOf(tasks) {
  const depths = new Map(tasks.map((task) => [task.id, 0]));
  const needs = new Map(tasks.map((task) => [task.id, new Set(task.depends_on.filter((id) => depths.has(id)))]));
  const followers = followersOf(tasks);
  const ready = tasks.filter((task) => !needs.get(task.id).size).map((task) => task.id);
  for (const id of ready) {
    for (const next of followers.get(id)) {
      depths.set(next, Math.max(depths.get(next), depths.get(id) + 1));
      if (needs.get(next).delete(id) && !needs.get(next).size) ready.push(next);
    }
  }
  return depths;
}

function followersOf(tasks) {
  const followers = new Map(tasks.map((task) => [task.id, []]));
  for (const task of tasks) for (const id of task.depends_on) followers.get(id)?.push(task.id);
  return followers;
}

/** The nearest tasks that `focus` needs or is needed by. */
function around(tasks, focus) {
  const needs = new Map(tasks.map((task) => [task.id, task.depends_on]));
  const found = new Set([focus]);
  const queue = [
    [focus, needs, 0],
    [focus, followersOf(tasks), 0],
  ];
  for (const [id, neighbours, distance] of queue) {
    for (const next of distance < 2 ? (neighbours.get(id) ?? []) : []) {
      if (found.size < AROUND_LIMIT && !found.has(next)) {
        found.add(next);
        queue.push([next, neighbours, distance + 1]);
      }
    }
  }
  return tasks.filter((task) => found.has(task.id));
}

/** An edge that skips a column gets a passage of its own there, so that it never runs behind a task. */
function layOut(tasks) {
  const depths = depthsOf(tasks);
  const columns = Array.from({ length: Math.max(...depths.values()) + 1 }, () => []);
  const slots = new Map(tasks.map((task) => [task.id, { task, height: NODE.height, before: [] }]));
  for (const [id, slot] of slots) {
    columns[depths.get(id)].push(slot);
    for (const needed of slot.task.depends_on.filter((each) => slots.has(each))) {
      let from = slots.get(needed);
      for (let depth = depths.get(needed) + 1; depth < depths.get(id); depth++) {
        if (!from.passage) columns[depth].push((from.passage = { height: NODE.passage, before: [from] }));
        from = from.passage;
      }
      slot.before.push(from);
    }
  }
  const heightOf = (column) => column.reduce((sum, slot) => sum + slot.height + NODE.down, -NODE.down);
  const height = Math.max(...columns.map(heightOf));
  const pull = (slot) => slot.before.reduce((sum, each) => sum + each.middle, 0) / (slot.before.length || 1);
  columns.forEach((column, depth) => {
    let top = (height - heightOf(column)) / 2;
    for (const slot of column.sort((a, b) => pull(a) - pull(b))) {
      Object.assign(slot, { left: depth * (NODE.width + NODE.across), top, middle: top + slot.height / 2 });
      top += slot.height + NODE.down;
    }
  });
  return { slots: columns.flat(), height, width: columns.length * (NODE.width + NODE.across) - NODE.across };
}

function edgeInto(slot, from) {
  const [start, bend] = [from.left + NODE.width, from.left + NODE.width + NODE.across / 2];
  const curve = `M${start} ${from.middle}C${bend} ${from.middle} ${bend - 6} ${slot.middle} ${slot.left - 6} ${slot.middle}`;
  return curve + (slot.task ? "h5m-5 -4l5 4l-5 4" : `h${NODE.width + 6}`);
}

function graph(tasks, focus) {
  const { slots, width, height } = layOut(tasks);
  const px = (box) => Object.fromEntries(Object.entries(box).map(([name, value]) => [name, `${value}px`]));
  const node = ({ task, left, top }) =>
    h(
      "a.node",
      {
        class: `${toneOf(task.lane)}${task.id === focus ? " focus" : ""}`,
        href: addressOf({ view: "board", task: task.id }),
        title: task.title,
        style: px({ left, top, width: NODE.width, height: NODE.height }),
        "data-key": task.id,
      },
      h("strong", sign(task.lane), task.id),
      h("span", task.title),
      h("span.unseen", `, ${task.lane}`, task.depends_on.length > 0 && `, needs ${task.depends_on.join(", ")}`),
    );
  const edges = slots.flatMap((slot) => slot.before.map((from) => edgeInto(slot, from))).join("");
  const drawing = h(
    "div",
    { style: px({ width, height }) },
    h("svg", { width, height, "aria-hidden": "true" }, h("path", { d: edges })),
    slots.filter((slot) => slot.task).map(node),
  );
  return h("div.graph", drawing);
}

/** For the pointer. The keyboard gets to any task through the filter. */
function taskMap(tasks, focus) {
  const depths = depthsOf(tasks);
  const cell = (task) =>
    h(
      "span",
      {
        class: `${toneOf(task.lane)}${task.id === focus ? " focus" : ""}`,
        title: `${task.id} (${task.lane}): ${task.title}`,
        "data-key": task.id,
      },
      TONES[toneOf(task.lane)][0],
    );
  const pick = ({ target }) => keyOf(target) && location.replace(addressOf({ view: "board", focus: keyOf(target) }));
  const ordered = [...tasks].sort((a, b) => depths.get(a.id) - depths.get(b.id));
  return h(
    "div.map",
    { onclick: pick, tabindex: "0", role: "img", "aria-label": `A map of all ${number(tasks.length)} tasks` },
    ordered.map(cell),
  );
}

let revealed = null;

/** The graph may be wider than the screen. Only the person's own pick also moves the page. */
function reveal(isPicked) {
  const node = document.querySelector(".node.focus");
  if (!node || (revealed?.node === node && revealed.isPicked === isPicked)) return;
  revealed = { node, isPicked };
  const graph = node.closest(".graph");
  graph.scrollLeft = node.offsetLeft - (graph.clientWidth - node.offsetWidth) / 2;
  if (isPicked) node.scrollIntoView({ block: "nearest" });
}

function graphCard(tasks, matching) {
  if (!tasks.some((task) => task.depends_on.length)) return card("Dependencies", note("No task depends on another."));
  if (tasks.length <= GRAPH_LIMIT) return card("Dependencies", graph(tasks));
  const inLane = (lane) => matching.find((task) => task.lane === lane);
  const picked = matching.find((task) => task.id === state.route.focus);
  const { id } = picked ?? inLane("stuck") ?? inLane("working") ?? matching[0] ?? tasks[0];
  const nearest = around(tasks, id);
  queueMicrotask(() => reveal(Boolean(picked))); // once it is drawn
  return card(
    "Dependencies",
    note(
      `All ${number(tasks.length)} tasks, each after those that it needs. Pick one, or filter, to see its neighbours.`,
    ),
    taskMap(tasks, id),
    h("h3", `Nearest to ${id}`),
    nearest.length > 1 ? graph(nearest, id) : note("It needs no task, and no task needs it."),
  );
}
