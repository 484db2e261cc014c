// Cards for results that are no report. They look and behave like the reader's.
import { h, sourceLink } from "./dom.js";

/** What page.js shows for anything whose data-card is `name`. */
export function card(name, heading, about, ...content) {
  const close = h("button.close", { ariaLabel: "Close" });
  const head = h("div.head", h("p.title", { dir: "auto" }, heading), about && h("p.about", { dir: "auto" }, about), close);
  return h("template", { dataset: { for: name } }, head, content);
}

export function quoted(quote, url) {
  const link = sourceLink(url, quote ? "Open the passage" : "Open the source");
  return [quote && h("blockquote", { dir: "auto" }, h("p", h("mark", quote))), link && h("p.open", link)];
}

export const tally = (counts, toneOf = (name) => name) => h("ul.counts",
  Object.entries(counts).filter(([, count]) => count)
    .map(([name, count]) => h(`li.${toneOf(name)}`, h("b", String(count)), ` ${name.replace("_", " ")}`)));
