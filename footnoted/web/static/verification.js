// A verified document, in the reader's layout: each sentence opens its verdict and its source's words.
import { card, quoted, tally } from "./cards.js";
import { capitalised, counted, h, shorten, title } from "./dom.js";

const PROBLEMS = ["contradicted", "not_found", "unreadable"];
const QUOTE_TITLES = { supported: "The source’s words", contradicted: "The source says" };

const badge = (verdict) => h(`b.verdict.${verdict}`, capitalised(verdict));

function claimCard(claim) {
  return card(claim.name, badge(claim.verdict), claim.source,
    claim.reason && h("p", { dir: "auto" }, capitalised(claim.reason.charAt(0)) + claim.reason.slice(1)),
    claim.quote && h("p.place", QUOTE_TITLES[claim.verdict] ?? "The nearest passage"),
    quoted(claim.quote, claim.url));
}

function marked(claim, words) {
  const flag = claim.verdict !== "supported" && h("small", ` ${claim.verdict.replace("_", " ")}`);
  const properties = { id: claim.name, href: `#${claim.name}`, dataset: { card: claim.name } };
  return h(`a.sentence.${claim.verdict}`, properties, words, flag);
}

function blocks(passages, claims) {
  const byPassage = Map.groupBy(claims, (claim) => claim.passage);
  const elements = [];
  const tables = new Map();
  let list;
  passages.forEach(({ kind, text, number, cell: [table, row] }, at) => {
    const own = byPassage.get(at) ?? [];
    const isWhole = kind === "cell" && own.length === 1;
    const inside = own.length ? own.map((claim) => [marked(claim, isWhole ? text : claim.text), " "]) : text;
    if (kind !== "item") list = null;
    if (kind === "cell") {
      if (!tables.has(table)) {
        tables.set(table, { element: h("table"), rows: new Map() });
        elements.push(h("div.wide", { tabIndex: 0 }, tables.get(table).element));
      }
      const { element, rows } = tables.get(table);
      if (!rows.has(row)) rows.set(row, (row ? element.tBodies[0] ?? element.createTBody() : element.createTHead()).insertRow());
      rows.get(row).append(h(row ? "td" : "th", { dir: "auto" }, inside));
    } else if (kind === "item") {
      if (!list) elements.push((list = number ? h("ol", { start: number }) : h("ul")));
      list.append(h("li", { dir: "auto" }, inside));
    } else if (kind === "code") {
      elements.push(h("pre", { tabIndex: 0 }, h("code", inside)));
    } else {
      elements.push(h(kind === "heading" ? "h3" : "p", { dir: "auto" }, inside));
    }
  });
  return elements;
}

export function verificationView({ topic, result }) {
  const claims = result.claims.map((claim, at) => ({ ...claim, name: `sentence-${at + 1}` }));
  const problems = PROBLEMS.flatMap((verdict) => claims.filter((claim) => claim.verdict === verdict));
  const problem = (claim) => h("li", badge(claim.verdict), " ",
    h("a", { href: `#${claim.name}`, dir: "auto", dataset: { card: claim.name } }, shorten(claim.text, 160)));
  const judge = result.model === "none" ? "no model, so none can be called supported" : result.model;
  return h("div.reader",
    h("header", title(topic),
      h("p.byline", `${counted(claims.length, "sentence")} checked on ${result.date} with ${judge}`)),
    h("div.text",
      tally(result.counts),
      result.left_out.length > 0 && h("details", h("summary", result.left_out_summary),
        h("ul", result.left_out.map(({ text }) => h("li", { dir: "auto" }, shorten(text, 300))))),
      result.notices.map((notice) => h("p.notice", notice)),
      problems.length > 0 && [h("h2", "Problems"), h("ol.problems", problems.map(problem))],
      h("h2", "The document"),
      h("div", blocks(result.passages, claims))),
    h("div.evidence", h("p.hint", "Choose a sentence to see its verdict and the source’s own words.")),
    claims.map(claimCard));
}
