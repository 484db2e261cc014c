// A filled table, in the reader's layout: each researched cell opens its quotes.
import { card, quoted, tally } from "./cards.js";
import { button, counted, h, sourceLink, title } from "./dom.js";

const ROWS_AT_A_TIME = 200;
const TONES = { checked: "supported", inference: "unsure", given: "uncited", "not established": "unsure" };
const INFERENCE = "An inference is a conclusion that was judged to follow from the quotes; no source states it.";

function cellCard(name, row, column, cell) {
  const disagree = cell.why === "sources disagree";
  const evidence = ({ value, quote, url, source, context }) => [
    h("p.place", { dir: "auto" }, disagree && `${value}, says `, source),
    context && h("p.about", { dir: "auto" }, context),
    quoted(quote, url),
  ];
  return card(name, cell.value || "Not established", `${row.name} · ${column}`,
    cell.reason && h("p.caution", cell.reason),
    cell.status === "inference" && h("p.inferred", INFERENCE),
    cell.working.length > 0 && h("div.working", h("b", "Working:"), cell.working.map((sum) => h("code", sum))),
    cell.evidence.map(evidence),
    cell.proposed.map((one) => one.evidence.map(evidence)));
}

function given({ value, stored }) {
  const lines = value.split("\n").map((line, at) => [at > 0 && h("br"), line]);
  return sourceLink(stored?.link ?? "", lines) ?? lines;
}

export function tableView({ topic, result }) {
  const [body, cards, more] = [h("tbody"), h("div"), button("Show more rows", addRows)];

  function cellOf(row, column) {
    const cell = row.cells[column];
    if (cell.status === "given") return h("td", { dir: "auto" }, given(cell));
    const name = `cell-${cards.childElementCount + 1}`;
    cards.append(cellCard(name, row, column, cell));
    const link = h(cell.why ? "a.cell.empty" : "a.cell", { id: name, href: `#${name}`, dataset: { card: name } }, cell.proposed.length ? "failed its check" : cell.why || cell.value);
    return h("td", { dir: "auto" }, link, cell.status === "inference" && h("em.about", " (inference)"));
  }

  function addRows() {
    for (const row of result.rows.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME)) {
      body.append(h("tr", h("th", { scope: "row", dir: "auto" }, row.name), result.columns.map((column) => cellOf(row, column))));
    }
    more.hidden = body.rows.length === result.rows.length;
  }

  addRows();
  const head = h("thead", h("tr", [result.heading || "Name", ...result.columns].map((name) => h("th", { dir: "auto" }, name))));
  return h("div.reader.filled",
    h("header", title(topic), h("p.byline", `${counted(result.rows.length, "row")} filled on ${result.date} with ${result.model}`)),
    h("div.text",
      tally(result.counts, (status) => TONES[status]),
      !result.finished && h("p.notice", "Some cells are unfinished. Go on to research them; the others are not paid for again."),
      result.notices.map((notice) => h("p.notice", notice)),
      h("div.wide", { tabIndex: 0 }, h("table", head, body)),
      more),
    h("div.evidence", h("p.hint", "Choose a value to see the source’s own words.")),
    cards);
}
