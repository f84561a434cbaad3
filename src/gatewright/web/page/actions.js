// The person's answers. Each asks in a dialog first, and shows there why it was refused.

const textField = (label, required) =>
  h("label", label, h("textarea", { name: "text", required, rows: 3, maxlength: 10000 }));
const lineField = (label, placeholder) =>
  h("label", label, h("input", { type: "text", name: "text", placeholder, required: true, maxlength: 1000 }));

function choices(legend, name, options, type = "radio") {
  const option = ([value, ...label], at) =>
    h("label.choice", h("input", { type, name, value, checked: at === 0 || type !== "radio" }), h("span", label));
  return h("fieldset", h("legend", legend), options.map(option));
}

function shippingChoices({ ways_to_ship: ways, target }) {
  const labels = {
    merge: ["Merge into ", h("code", target)],
    pr: "Open a pull request",
    keep: "Keep the branch",
    discard: "Discard the work",
  };
  return choices(
    "How it ships",
    "ship",
    ways.map((way) => [way, labels[way]]),
  );
}

function dependentsList({ first, count }) {
  const item = (each) => h("li", h("span", h("strong", each.id), " ", each.title));
  return h("ul.rows", first.map(item), count > first.length && h("li", `And ${number(count - first.length)} more`));
}

// What each dialog shows, and the fields that it sends besides those of its form.
const DIALOGS = {
  accept: ({ tree, edits, trust, ...sprint }) => ({
    title: "Accept this sprint",
    body: [
      h("p", "You accept the tree ", commitOf(tree), "."),
      trust.concerns > 0 && h("p.notice.warn", `${counted(trust.concerns, "concern is", "concerns are")} still open.`),
      edits &&
        h(
          "p.notice.warn",
          `Your own edits to ${counted(edits.files.length, "file")} ship too, once the gates and the experts pass them.`,
        ),
      shippingChoices(sprint),
    ],
    fixed: { tree, edits: edits?.tree },
  }),
  reject: () => ({
    title: "Reject this sprint",
    body: [h("p", "Your reason becomes a fix task, behind the same gates."), textField("What must change", true)],
  }),
  fix: ({ id, text }) => ({
    title: `Fix concern ${id}`,
    body: [
      h("p.lines", prose(text)),
      h("p", "It becomes a fix task, behind the same gates, and the sprint then comes back to you."),
      textField("What you want done about it (optional)"),
    ],
    fixed: { concern: id },
  }),
  retry: ({ id }) => ({
    title: `Retry ${id}`,
    body: [
      h("p", "It starts afresh, with all its attempts. A paused sprint waits until you resume it."),
      textField("Advice for its agents (optional)"),
    ],
  }),
  skip: ({ id, holds_up: others }) => ({
    title: `Skip ${id}`,
    body: [
      h("p", "The sprint goes on without it when you resume. The skip shows at UAT."),
      others.count > 0 && [
        h("p", `${counted(others.count, "task depends", "tasks depend")} on it:`),
        dependentsList(others),
        choices("What becomes of them", "action", [
          ["skip", "They wait, and I answer for them later"],
          ["release", "They go on without it"],
          ["drop", "They are skipped too"],
        ]),
      ],
    ],
  }),
  release: ({ id, holds_up: others }) => ({
    title: `Go on without ${id}`,
    body: [h("p", "These are built without it when you resume:"), dependentsList(others)],
  }),
  drop: ({ id, holds_up: others }) => ({
    title: `Skip what depends on ${id}`,
    body: [h("p", "These are skipped too, which shows at UAT:"), dependentsList(others)],
  }),
  waive: ({ id, whole_branch: wholeBranch, waivable }) => ({
    title: "Waive findings",
    body: [
      choices(
        "The findings that may stand",
        "findings",
        waivable.map((each) => [each.id, h("strong", each.gate), " ", prose(each.message)]),
        "checkbox",
      ),
      textField("Why. This shows at UAT and in the commit", true),
    ],
    fixed: { task: wholeBranch ?? id },
  }),
  rollback: ({ id }) => ({
    title: `Roll back ${id}`,
    body: h("p", "Its earlier work leaves the branch, with that of the tasks which depend on it."),
  }),
  reply: ({ message }) => ({
    title: "Answer the questions",
    body: [h("p.lines", prose(message)), textField("Your answer", true)],
  }),
  confirm: ({ message, digest }) => ({
    title: "Build this plan",
    body: h("p.lines", prose(message)),
    fixed: { digest },
  }),
  respec: () => ({
    title: "Go on with a changed spec",
    body: [
      h("p", "The experts review what has changed."),
      lineField("Its path, from the project's folder", "specification.yaml"),
    ],
  }),
  budget: ({ message }) => ({
    title: "Raise the budget",
    body: [h("p.lines", prose(message)), lineField("The new cap for the whole sprint", "40 USD, 12 h")],
  }),
  pause: () => ({
    title: "Pause this sprint",
    body: h("p", "It stops when its current steps have ended. No work is lost."),
  }),
  resume: () => ({
    title: "Resume this sprint",
    body: h("p", "It goes on in the background, also if you close this page or the dashboard."),
  }),
  abort: () => ({
    title: "Abort this sprint",
    body: h("p", "It ends for good. Its worktrees go, and its work stays on branches."),
  }),
};

// What the person has typed and not yet got through, so that closing a dialog loses nothing.
const drafts = new Map();

function fieldsIn(form) {
  const given = new FormData(form);
  const fields = Object.fromEntries(given);
  for (const { name } of form.querySelectorAll("[type=checkbox]")) {
    if (!given.has(name)) throw new Error(`Tick at least one of the ${name}.`);
    fields[name] = given.getAll(name);
  }
  return fields;
}

function ask({ answer: action, label, task }, subject) {
  const { title, body, fixed } = DIALOGS[action](subject);
  const sprint = state.sprint.id;
  const draft = JSON.stringify([sprint, action, subject.id]);
  const opener = document.activeElement;
  const problem = h("p.notice.bad.lines", { role: "alert" });
  const confirm = h("button.primary", label);
  let isSending = false;
  const send = async (event) => {
    event.preventDefault();
    if (isSending) return;
    // A button that is really disabled would drop the focus.
    confirm.ariaDisabled = isSending = true;
    problem.replaceChildren();
    try {
      const answer = { action, sprint, task: task ?? "", ...fixed, ...fieldsIn(event.target) };
      await request("/action", {}, { method: "POST", body: JSON.stringify(answer) });
      drafts.delete(draft);
      dialog.close();
      // The first view is where one sees the sprint go on, or resumes it.
      location.hash = addressOf({ view: "sprint" });
      refresh();
    } catch (error) {
      problem.replaceChildren(...prose(error.message));
      confirm.ariaDisabled = isSending = false;
      refresh(); // what was refused may have been asked on an outdated view
    }
  };
  const leave = () => {
    dialog.remove();
    (opener.isConnected ? opener : document.querySelector("main")).focus({ preventScroll: true });
  };
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const dialog = h(
    "dialog",
    { "aria-labelledby": "question", onclose: leave },
    h("form", { onsubmit: send }, h("h2", { id: "question" }, title), body, problem, h("div.buttons", cancel, confirm)),
  );
  for (const field of dialog.querySelectorAll("textarea")) {
    field.value = drafts.get(draft) ?? "";
    field.oninput = () => drafts.set(draft, field.value);
  }
  document.body.append(dialog);
  dialog.showModal();
}

const hasDialog = ({ answer }) => isLive && Object.hasOwn(DIALOGS, answer);

/** For those of the subject's open answers that `actions` names. */
function answerButtons(actions, subject, primary = actions[0]) {
  const button = (hint) =>
    h(
      "button",
      {
        class: hint.answer === primary && "primary",
        title: hint.does,
        onclick: () => ask(hint, subject),
        "data-key": hint.answer,
      },
      hint.label,
    );
  const hints = (subject.answers ?? state.sprint.answers).filter((each) => actions.includes(each.answer));
  return hints.some(hasDialog) && h("div.buttons", hints.filter(hasDialog).map(button));
}

/** The answers that only a terminal can give. In a report, that is all of them. */
const commandNotes = ({ answers }) =>
  answers.filter((each) => !hasDialog(each)).map((each) => note(each.does, " ", h("code", each.command)));
