// The person's answers. Each asks in a dialog first, and shows there why it was refused.

const textField = (label, name, required) =>
  h("label", label, h("textarea", { name, required, rows: 3, maxlength: 10000 }));

function choices(legend, name, options) {
  const option = ([value, ...label], at) =>
    h("label.choice", h("input", { type: "radio", name, value, checked: at === 0 }), h("span", label));
  return h("fieldset", h("legend", legend), options.map(option));
}

function shippingChoices(target) {
  return choices("How it ships", "ship", [
    ...(target
      ? [
          ["merge", "Merge into ", h("code", target)],
          ["pr", "Open a pull request"],
        ]
      : []),
    ["keep", "Keep the branch"],
    ["discard", "Discard the work"],
  ]);
}

// What each dialog shows, and the fields that it sends besides those of its form.
const ANSWERS = {
  accept: ({ tree, target }) => ({
    title: "Accept this sprint",
    body: [
      h(
        "p",
        "You accept the tree ",
        commitOf(tree),
        ". If you have edited the sprint's worktree, those edits are gated, reviewed and shipped too.",
      ),
      shippingChoices(target),
    ],
    fixed: { tree },
  }),
  reject: () => ({
    title: "Reject this sprint",
    body: [
      h("p", "Your reason becomes a fix task, behind the same gates."),
      textField("What must change", "why", true),
    ],
  }),
  retry: ({ id }) => ({
    title: `Retry ${id}`,
    body: [
      h("p", "It starts afresh, with all its attempts, when you resume the sprint."),
      textField("Advice for its agents (optional)", "note"),
    ],
    fixed: { task: id },
  }),
  skip: ({ id }) => ({
    title: `Skip ${id}`,
    body: [
      h("p", "The sprint goes on without it when you resume. The skip shows at UAT."),
      h("label.choice", h("input", { type: "checkbox", name: "anyway" }), "Let the tasks that depend on it go on"),
    ],
    fixed: { task: id },
  }),
  waive: ({ id, waivable }) => ({
    title: "Waive a finding",
    body: [
      choices(
        "The finding that may stand",
        "finding",
        waivable.map((each) => [each.id, h("strong", each.gate), " ", prose(each.message)]),
      ),
      textField("Why. This shows at UAT and in the commit", "reason", true),
    ],
    fixed: { task: id },
  }),
  pause: () => ({
    title: "Pause this sprint",
    body: h("p", "It stops when its current steps have ended. No work is lost."),
  }),
  resume: () => ({
    title: "Resume this sprint",
    body: h("p", "It goes on in the background, also if you close this page or the dashboard."),
  }),
};

function ask(action, subject) {
  const { title, body, fixed } = ANSWERS[action](subject);
  const sprint = state.sprint.id;
  const problem = h("p.notice.bad.lines", { role: "alert" });
  const confirm = h("button.primary", sentence(action));
  const send = async (event) => {
    event.preventDefault();
    const given = Object.fromEntries(new FormData(event.target));
    if (given.anyway) given.anyway = true;
    confirm.disabled = true;
    problem.replaceChildren();
    try {
      await request("/action", {}, { method: "POST", body: JSON.stringify({ action, sprint, ...fixed, ...given }) });
      dialog.close();
      // The first view is where one sees the sprint go on, or resumes it.
      location.hash = addressOf({ view: "sprint" });
      refresh();
    } catch (error) {
      problem.replaceChildren(...prose(error.message));
      confirm.disabled = false;
    }
  };
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const dialog = h(
    "dialog",
    { "aria-labelledby": "question", onclose: () => dialog.remove() },
    h("form", { onsubmit: send }, h("h2", { id: "question" }, title), body, problem, h("div.buttons", cancel, confirm)),
  );
  document.body.append(dialog);
  dialog.showModal();
}

function answerButtons(actions, subject, primary = actions[0]) {
  const button = (action) =>
    h(
      "button",
      { class: action === primary && "primary", onclick: () => ask(action, subject), "data-key": action },
      sentence(action),
    );
  return isLive && actions.length > 0 && h("div.buttons", actions.map(button));
}
