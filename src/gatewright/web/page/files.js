// What is fetched only when it is wanted: a prompt, a reply, or a diff and each of its files.

const FILES_SHOWN = 30;
const ROW_KINDS = { "@": "hunk", "+": "added", "-": "removed" };

/** What `key` holds, or nothing yet. A request that failed is made again when it is next opened. */
function fetched(key) {
  if (!state.texts.has(key)) {
    state.texts.set(key, { note: "Loading…" });
    load(key, state.route.sprint)
      .catch((error) => ({ note: error.message, failed: true }))
      .then((found) => {
        state.texts.set(key, found);
        render();
      });
  }
  return state.texts.get(key);
}

function folded(selector, name, summary, key, body) {
  const open = (event) => {
    if (!event.target.open) return;
    if (state.texts.get(key)?.failed) state.texts.delete(key);
    fetched(key);
  };
  const found = state.texts.get(key) ?? { note: "Loading…" };
  return h(
    selector,
    { ontoggle: open, "data-key": `${name} ${key}` },
    h("summary", summary),
    body(found),
    found.note && note(prose(found.note)),
  );
}

function diffOf(label, rows) {
  const row = ([mark, old, fresh, text]) =>
    h(
      "span",
      { class: ROW_KINDS[mark], "data-number": fresh ?? old },
      mark === "@" ? "⋯" : [h("span.mark", mark), text],
      "\n",
    );
  return scroller("pre.diff", label, rows.map(row));
}

function lineCounts({ added, removed }) {
  if (!isNumber(added)) return h("span.counts.note", "binary");
  return h(
    "span.counts",
    added > 0 && h("span.good", `+${number(added)}`),
    removed > 0 && h("span.bad", `−${number(removed)}`),
  );
}

function fileItem(file) {
  const name = file.kind === "renamed" ? [pathOf(file.old_path), " → ", pathOf(file.path)] : pathOf(file.path);
  const tags = [file.kind !== "changed" && file.kind, file.mode && `mode ${file.mode}`].filter(Boolean);
  const summary = [
    h(
      "span.name",
      name,
      tags.map((each) => [" ", h("span.tag", each)]),
    ),
    lineCounts(file),
  ];
  const body = ({ rows }) => rows && (rows.length ? diffOf(file.path, rows) : note("No line has changed."));
  return folded("details.text.file", "file", summary, file.key, body);
}

function fileList(key, files) {
  if (!files.length) return note("No file has changed.");
  return firstOf(key, files, FILES_SHOWN, fileItem, (shown) => h("div.files", shown));
}

/** The files of a diff, in plain view. */
function filesOf(key) {
  const { files, note: remark } = fetched(key);
  return files ? fileList(key, files) : h("div.text", note(prose(remark)));
}

function onDemand(label, key) {
  const body = ({ text, files, note: remark }) =>
    files ? fileList(key, files) : text ? scroller("pre", label, text) : !remark && note("Nothing.");
  return key && folded("details.text", label, label, key, body);
}
