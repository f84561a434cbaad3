// Builds and updates the document. No text is ever parsed as markup.

const SVG_TAGS = new Set(["svg", "path"]);
// These would hide or reorder what stands around them, so they are shown by their code.
const CONTROLS = /[\u0000-\u0008\u000b\u000c\u000e-\u001f\u202a-\u202e\u2066-\u2069]/g;
const HANDLERS = ["onclick", "oninput", "ontoggle"];

const isShown = (child) => child !== null && child !== undefined && child !== false && child !== "";
const byCode = (character) => `‹U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`;

/** h("p.note", {title: "…"}, "text", [more]). The properties are optional, and `style` is an object. */
function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const { style = {}, class: more, ...properties } = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length || more) element.setAttribute("class", [...classes, more].filter(Boolean).join(" "));
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element[name] = value;
    else if (isShown(value)) element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of rest.flat(Infinity).filter(isShown)) {
    element.append(child instanceof Node ? child : String(child).replace(CONTROLS, byCode));
  }
  return element;
}

const keyOf = (node) => node.getAttribute?.("data-key") ?? null;

/** Make `old` like `fresh` in place, so that focus, scrolling and opened details outlive an update. */
function patch(old, fresh) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else if (name === "style") old.style.cssText = fresh.style.cssText;
    else old.setAttribute(name, value);
  }
  for (const name of HANDLERS) old[name] = fresh[name];
  patchChildren(old, [...fresh.childNodes]);
}

function patchChildren(parent, wanted) {
  const wantedKeys = new Set(wanted.map(keyOf));
  const keyed = new Map();
  const plain = [];
  for (const child of [...parent.childNodes]) {
    if (keyOf(child) === null) plain.push(child);
    else if (wantedKeys.has(keyOf(child)) && !keyed.has(keyOf(child))) keyed.set(keyOf(child), child);
    else child.remove();
  }
  const kept = wanted.map((fresh) => {
    const old = keyOf(fresh) === null ? plain.shift() : keyed.get(keyOf(fresh));
    keyed.delete(keyOf(fresh));
    if (old?.nodeName !== fresh.nodeName) {
      old?.remove();
      return fresh;
    }
    patch(old, fresh);
    return old;
  });
  for (const child of plain) child.remove();
  let next = parent.firstChild;
  for (const child of kept) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}
