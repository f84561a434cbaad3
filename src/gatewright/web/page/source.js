// Where the data comes from: the dashboard, or the report's own file. Both answer to the same keys.

const embedded = JSON.parse(document.getElementById("data")?.textContent ?? "null");
const isLive = embedded === null;
const token = new URLSearchParams(location.search).get("token") ?? "";
const NOT_IN_THE_FILE =
  "This was left out to keep the file small. `gatewright log TASK --prompts` has prompts and replies.";

const state = {
  route: {}, // what the address says: view, task, focus, sprint
  sprint: null,
  data: null, // of the view in `route`
  error: "",
  connected: true,
  output: [], // the agents that are speaking
  clock: null, // while the sprint runs: the time now, and the seconds spent
  texts: new Map(),
  unfolded: new Set(),
  filter: "",
};

async function request(path, query, options) {
  const response = await fetch(`${path}?${new URLSearchParams({ token, ...query })}`, options).catch(() => {
    throw new Error("The dashboard does not answer. Start it again with `gatewright dashboard`.");
  });
  const body = await response
    .json()
    .catch(() => ({ error: "This is a bug in Gatewright; see the dashboard's terminal." }));
  if (!response.ok) throw new Error(sentence(body.error));
  return body;
}

async function load(key, sprint) {
  if (isLive) return request("/data", sprint ? { key, sprint } : { key });
  if (Object.hasOwn(embedded, key)) return embedded[key];
  throw new Error(key.startsWith("task/") ? "This sprint has no such task." : NOT_IN_THE_FILE);
}

/** An address within the sprint that is shown. */
function addressOf(route) {
  const fields = Object.entries({ sprint: state.route.sprint, ...route }).filter(([, value]) => value);
  return `#${new URLSearchParams(fields)}`;
}

const link = (route, ...label) => h("a", { href: addressOf(route) }, label);
const taskLink = (id) => (id ? link({ view: "board", task: id }, id) : "Whole branch");

/** The first `limit` of a long list, each as `item` shows it and all in their `holder`, and a button for the rest. */
function firstOf(name, items, limit, item, holder = (shown) => shown) {
  if (items.length <= limit + 2 || state.unfolded.has(name)) return holder(items.map(item));
  const unfold = () => {
    state.unfolded.add(name);
    render();
  };
  const more = h("button.quiet", { onclick: unfold }, `Show all ${number(items.length)}`);
  return [holder(items.slice(0, limit).map(item)), more];
}
