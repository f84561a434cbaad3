// The small pieces of every view. A widget's data may lack anything, so each takes what it is given.

// A state always has a sign and a word besides its colour.
const TONES = {
  good: ["✓", "pass passed approved completed merged landed done okay"],
  bad: ["✕", "fail failed reject rejected stuck"],
  warn: ["!", "error interrupted blocked waived request_changes degraded untested unproven gaps escalate"],
  busy: ["●", "running working"],
  held: ["II", "paused pausing limited"],
  hand: ["?", "manual"],
  skip: ["–", "skip skipped unfinished discarded abandoned"],
  idle: ["○", ""],
};

const isNumber = Number.isFinite;
const listOf = (value) => (Array.isArray(value) ? value.filter((each) => each !== null) : []);
const fieldsOf = (value) => (value && typeof value === "object" ? value : {});
const textOf = (value) => (value && typeof value === "object" ? JSON.stringify(value) : String(value ?? ""));
const sumOf = (values) => values.reduce((sum, value) => sum + value, 0);
const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 1 });
// Rounded down, so that 79.96 does not read as the 80 that it missed.
const percent = (value) => `${number(Math.floor(value * 10 + 1e-6) / 10)}%`;
const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;
const words = (name) => textOf(name).replaceAll("_", " ");
const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const joined = (parts, between = " · ") => parts.filter(isShown).flatMap((part, at) => (at ? [between, part] : [part]));
const commitOf = (id) => id && h("code", { title: textOf(id) }, textOf(id).slice(0, 8));
const dollars = (usd) => `${usd > 0 && usd < 0.005 ? "< 0.01" : usd.toFixed(2)} USD`;
const compact = (value) => value.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });

function duration(seconds) {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole}s`;
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes}m ${whole % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** `when` is in seconds since 1970, or an ISO text. */
function moment(when, style = { dateStyle: "medium", timeStyle: "short" }) {
  const date = new Date(isNumber(when) ? when * 1000 : when);
  return isNumber(date.getTime()) ? date.toLocaleString(undefined, style) : textOf(when);
}

const clock = (when) =>
  h("span.clock", { title: moment(when) }, moment(when, { timeStyle: "medium", hourCycle: "h23" }));

/** What stands in backticks is set as code. */
const prose = (text) =>
  textOf(text)
    .split(/`([^`\n]+)`/)
    .map((piece, at) => (at % 2 ? h("code", piece) : piece));

/** A path or a test's id, which breaks after its separators. */
const pathOf = (text) =>
  h(
    "code.path",
    text.split(/(?<=\/|::)/).map((piece) => [piece, h("wbr")]),
  );

function toneOf(state) {
  const word = textOf(state).toLowerCase().split(" ")[0];
  return Object.keys(TONES).find((tone) => TONES[tone][1].split(" ").includes(word)) ?? "idle";
}

const sign = (state) => h("span.sign", { class: toneOf(state), "aria-hidden": "true" }, TONES[toneOf(state)][0]);
const badge = (state, label = words(state)) => h("span.badge", { class: toneOf(state) }, sign(state), label);
const note = (...text) => h("p.note", text);
const card = (title, ...body) => h("section.card", { "data-key": title }, h("h2", title), body);
const empty = (title, hint) => h("div.empty", h("h1", title), note(prose(hint)));

function facts(pairs) {
  const known = pairs.filter(([, value]) => isShown(value));
  return (
    known.length > 0 &&
    h(
      "dl.facts",
      known.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
    )
  );
}

/** The words beside it say the same, so it is hidden from screen readers. */
function bar(share, tone, threshold) {
  const at = (value) => `${Math.max(0, Math.min(100, value))}%`;
  return h(
    "div.bar",
    { class: tone, "aria-hidden": "true" },
    h("span.fill", { style: { width: at(share) } }),
    isNumber(threshold) && h("span.tick", { style: { left: at(threshold) } }),
  );
}

function tile(label, value, ...more) {
  const shown = isShown(value) ? h("p.figure", value) : h("p.figure.unknown", "Not measured");
  return h("div.tile", h("h2", label), shown, more);
}

const GATE_STANDINGS = {
  PASS: "The gate passed",
  FAIL: "The gate failed",
  ERROR: "The gate could not run",
  SKIP: "The gate was skipped",
  WAIVED: "Waived",
};
const standingOf = (gate) => (gate?.waived === true ? "WAIVED" : textOf(gate?.status));

/** Only the gate says whether its figure is good enough. Without one, the tile has no colour. */
function gateTile(label, gate, value, ...more) {
  const standing = standingOf(gate);
  const said = Object.hasOwn(GATE_STANDINGS, standing) && note(sign(standing), GATE_STANDINGS[standing]);
  const element = tile(label, value, more, said);
  element.classList.add(toneOf(standing));
  return element;
}

function shareTile(label, gate, share, of, aside) {
  if (!isNumber(share)) return gateTile(label, gate, null);
  const threshold = isNumber(gate?.metric) ? gate.threshold : null;
  return gateTile(
    label,
    gate,
    [percent(share), of && h("small", " ", of)],
    bar(share, toneOf(standingOf(gate)), threshold),
    note(joined([isNumber(threshold) && `Threshold ${percent(threshold)}`, aside])),
  );
}

/** The gate judges the changed lines, so they lead where it measured any. */
function coverageTile(gate, total) {
  if (!isNumber(gate?.metric)) return shareTile("Coverage", gate, total, "of all lines");
  return shareTile("Coverage", gate, gate.metric, "of changed lines", isNumber(total) && `${percent(total)} of all`);
}

/** A region that scrolls must be within reach of the keyboard. */
const scroller = (selector, label, ...body) => h(selector, { tabindex: "0", role: "group", "aria-label": label }, body);

const beforeAndAfter = (before, after) =>
  h("div.sides", h("div", h("p.side", "Before"), before), h("div", h("p.side", "After"), after));

/** At phone width each row becomes a block, and its cells are labelled. */
function table(heads, rows) {
  const cell = (content, at) => h("td", { "data-label": heads[at] }, isShown(content) && h("div", content));
  return h(
    "table",
    h(
      "thead",
      h(
        "tr",
        heads.map((head) => h("th", { scope: "col" }, head)),
      ),
    ),
    h(
      "tbody",
      rows.map((cells) => h("tr", cells.map(cell))),
    ),
  );
}
