// The frame around the views, and what keeps them up to date.

const VIEWS = new Map([
  ["sprint", ["Sprint", overviewView]],
  ["board", ["Board", boardView]],
  ["quality", ["Quality", (quality) => qualityView(quality, screenshotsCard(quality))]],
  ["delphi", ["Delphi", delphiView]],
  ["proof", ["Proof", proofView]],
  ["past", ["Past sprints", pastView]],
]);
const isCheck = !isLive && !embedded.sprint; // the gates alone, with no sprint around them
const fileTitle = document.title;

function readRoute() {
  const route = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  return isCheck ? { view: "quality" } : { ...route, view: VIEWS.has(route.view) ? route.view : "sprint" };
}

function themeButton() {
  const root = document.documentElement;
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  const other = isDark ? "light" : "dark";
  const toggle = () => {
    root.dataset.theme = other;
    render();
  };
  return h(
    "button.quiet",
    { onclick: toggle, "aria-label": `Switch to the ${other} theme`, title: `Switch to the ${other} theme` },
    "◐",
  );
}

function navigation({ sprint, route }) {
  const marks = sprint.needs_person ? { board: sprint.stuck_count, proof: sprint.actions.includes("accept") && "!" } : {};
  const tab = ([view, [label]]) =>
    h(
      "a",
      { href: addressOf({ view }), "aria-current": view === route.view && "page" },
      label,
      Boolean(marks[view]) && h("span.count.urgent", marks[view], h("span.unseen", " needs you")),
    );
  return h("nav", { "aria-label": "Views" }, [...VIEWS].map(tab));
}

function connection({ connected, sprint }) {
  if (!connected) return badge("error", "Not connected");
  if (!sprint?.id) return badge("", "Connected");
  return badge(sprint.standing, sprint.standing === "running" ? "Live" : sentence(sprint.standing));
}

function header() {
  return h(
    "header",
    h(
      "div",
      h("p.brand", h("strong", "Gatewright"), h("span.note", state.sprint?.project ?? embedded?.quality.project)),
      state.sprint?.id && navigation(state),
      h(
        "div.tools",
        h(
          "span",
          { role: "status" },
          isLive ? connection(state) : embedded.written_at && h("span.note", "Report of ", moment(embedded.written_at)),
        ),
        themeButton(),
      ),
    ),
  );
}

function content({ route, sprint, data, error }) {
  if (!data)
    return error
      ? empty("This cannot be shown", error)
      : empty("No sprint yet", "Start one with `gatewright run`. It appears here at once.");
  const stale =
    (!state.connected &&
      "The dashboard does not answer, so this may be out of date. A restarted one prints a new address.") ||
    error;
  return [
    stale && h("p.notice.warn", { "data-key": "stale" }, prose(stale)),
    isLive &&
      route.sprint &&
      h(
        "p.notice",
        { "data-key": "earlier" },
        "This is not the current sprint. ",
        link({ view: route.view, sprint: null }, "Go to that one"),
      ),
    (route.task ? taskView : VIEWS.get(route.view)[1])(data, sprint),
  ];
}

const placeOf = ({ sprint, view, task }) => JSON.stringify([sprint, view, task]);

function render() {
  const main = h("main", { tabindex: "-1", "data-key": placeOf(state.route) }, content(state));
  const root = document.getElementById("gatewright");
  const hadFocus = root.contains(document.activeElement);
  patchChildren(root, [header(), main]);
  // What had the focus may be gone, as a button is once its answer is taken.
  if (hadFocus && !root.contains(document.activeElement)) root.querySelector("main").focus({ preventScroll: true });
  const { sprint } = state;
  const standing = sprint?.id && (sprint.needs_person ? "Needs you" : sentence(sprint.standing));
  document.title = isLive ? joined([standing, sprint?.project, "Gatewright"]).join("") : fileTitle;
}

async function show(route) {
  const hasMoved = placeOf(route) !== placeOf(state.route);
  const isFirst = !state.route.view;
  const key = route.task ? `task/${route.task}` : route.view;
  const [sprint, data] = await Promise.allSettled([
    isCheck ? null : load("sprint", route.sprint),
    key === "sprint" ? null : load(key, route.sprint),
  ]);
  const error = (sprint.reason ?? data.reason)?.message ?? "";
  Object.assign(state, { route, error, sprint: sprint.value ?? state.sprint });
  if (!error) state.data = isCheck || sprint.value.id ? (data.value ?? sprint.value) : null;
  else if (hasMoved) state.data = null;
  render();
  if (hasMoved && !isFirst) {
    scrollTo(0, 0);
    if (!document.activeElement.closest("nav")) document.querySelector("main").focus({ preventScroll: true });
  }
}

// One request at a time. News that comes meanwhile leads to one more.
let refreshing = Promise.resolve();
let isWaiting = false;

function refresh() {
  if (isWaiting) return refreshing;
  isWaiting = true;
  const next = () => {
    isWaiting = false;
    return show(readRoute());
  };
  return (refreshing = refreshing.then(next).catch(reportError));
}

function listen() {
  const news = new EventSource(`/events?${new URLSearchParams({ token })}`);
  const set = (fields) => {
    Object.assign(state, fields);
    render();
  };
  news.addEventListener("log", refresh);
  news.addEventListener("output", (event) => set({ output: JSON.parse(event.data) }));
  news.addEventListener("clock", (event) => {
    state.clock = JSON.parse(event.data);
    if (state.route.sprint) return;
    if (state.clock && state.sprint?.spend) state.sprint.spend.seconds = state.clock.spent;
    if (state.route.view === "sprint" || state.route.task) render();
  });
  news.onopen = () => set({ connected: true });
  news.onerror = () => set({ connected: false, output: [], clock: null });
}

addEventListener("hashchange", refresh);
// Edits that the person makes in the sprint's worktree are no news in the log.
addEventListener("focus", refresh);
refresh().then(() => isLive && listen());
