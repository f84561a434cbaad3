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
  const image = h("img", { src: url, alt: caption });
  return h("button.picture", { onclick: () => enlarge(url, caption), title: "Enlarge" }, image);
}

function screenshotsOf(screenshots) {
  const isSame = ({ before, after }) => before === after && Boolean(after);
  const item = ({ page, width, before, after }) => {
    const title = `${page} at ${width} width`;
    const side = (hash, name, absent) => (hash ? pictureOf(hash, `${title}, ${name}`) : absent);
    return h(
      "div.item.screenshots",
      { class: width === "phone" && "narrow" },
      h("div.title", h("h3", h("code", page), ` at ${width} width`)),
      isSame({ before, after })
        ? h("div.sides", side(after, "unchanged"))
        : beforeAndAfter(
            side(before, "before", h("p.notice.calm", "The base showed no such page.")),
            side(after, "after", h("p.notice.bad", "It could not be opened.")),
          ),
    );
  };
  const { same = [], changed = [] } = Object.groupBy(screenshots, (each) => (isSame(each) ? "same" : "changed"));
  const shown = firstOf("screenshots", changed, PICTURES_SHOWN, item);
  const asBefore = `${counted(same.length, "screenshot is", "screenshots are")} as before`;
  return [shown, same.length > 0 && h("details.same", h("summary", asBefore), same.map(item))];
}

const screenshotsCard = ({ screenshots }) => screenshots.length > 0 && card("Screenshots", screenshotsOf(screenshots));

function picturesOf(pictures) {
  const figure = ({ hash, caption }) => h("figure", pictureOf(hash, caption), h("figcaption.note", caption));
  const shown = firstOf("pictures", pictures, PICTURES_SHOWN, figure, (figures) => h("div.sides", figures));
  return pictures.length > 0 && h("div.item", h("h3", "Pictures that an agent named"), shown);
}
