// Screenshots of the application before and after, and the pictures that a role named.

const PICTURES_SHOWN = 6;

function enlarge(url, caption) {
  const dialog = h(
    "dialog.enlarged",
    { "aria-label": caption, onclose: () => dialog.remove() },
    h("div.spread", h("p", caption), h("button", { onclick: () => dialog.close() }, "Close")),
    scroller("div", caption, h("img", { src: url, alt: caption })),
  );
  document.body.append(dialog);
  dialog.showModal();
}

function pictureOf(hash, caption) {
  const { url, note: remark } = fetched(`picture/${hash}`);
  if (!url) return note(prose(remark));
  // Lazy, so that the copy which an update makes and drops is never decoded.
  const image = h("img", { loading: "lazy", src: url, alt: caption });
  return h("button.picture", { onclick: () => enlarge(url, caption), title: "Enlarge" }, image);
}

function screenshotsOf(screenshots) {
  const item = ({ page, width, before, after }) => {
    const title = `${page} at ${width} width`;
    const side = (hash, name, absent) => (hash ? pictureOf(hash, `${title}, ${name}`) : absent);
    const isSame = before === after && Boolean(after);
    return h(
      "div.item.screenshots",
      { class: width === "phone" && "narrow" },
      h("div.title", h("h3", h("code", page), ` at ${width} width`), isSame && note("It looks as it did.")),
      isSame
        ? h("div.sides", side(after, "unchanged"))
        : beforeAndAfter(
            side(before, "before", h("p.notice.calm", "The base showed no such page.")),
            side(after, "after", h("p.notice.bad", "It could not be opened.")),
          ),
    );
  };
  const [shown, more] = firstOf("screenshots", screenshots, PICTURES_SHOWN);
  return [shown.map(item), more];
}

const screenshotsCard = ({ screenshots }) => screenshots.length > 0 && card("Screenshots", screenshotsOf(screenshots));

function picturesOf(pictures) {
  const figure = ({ hash, caption }) => h("figure", pictureOf(hash, caption), h("figcaption.note", caption));
  const [shown, more] = firstOf("pictures", pictures, PICTURES_SHOWN);
  return (
    pictures.length > 0 &&
    h("div.item", h("h3", "Pictures that an agent named"), h("div.sides", shown.map(figure)), more)
  );
}
