// The screens that start a run.
import { get, post } from "./api.js";
import { counted, form, go, h, problemLine } from "./dom.js";
import { capField, filePicker, modelAdvice, searchAdvice, select, sourceFields, takeDrops } from "./fields.js";
import { runList } from "./history.js";

const RECENT = 5;
const LONGEST_DRAFT = 1_000_000; // Characters. The browser would refuse to store many more.

export async function start(path, fields) {
  const from = location.pathname;
  const { id } = await post(path, fields);
  if (location.pathname === from) go(`/runs/${id}`); // Whoever has moved on finds it in History.
}

/** A box whose text outlives a look at another screen, until it has been sent. */
export function draftBox(name, properties) {
  const box = h("textarea", { dir: "auto", value: sessionStorage.getItem(name) ?? "", ...properties });
  box.oninput = () => box.value.length < LONGEST_DRAFT && sessionStorage.setItem(name, box.value);
  box.forget = () => sessionStorage.removeItem(name);
  return box;
}

function effortField(setup) {
  const levels = new Map([[0, "Quick"], [1, "Balanced"], [setup.loops, setup.loops ? "Thorough" : "Quick"]]);
  const { element, control } = select("Effort", [...levels].filter(([loops]) => loops <= setup.loops), setup.loops);
  control.onchange = () => {
    const rounds = Number(control.value) + 1;
    element.firstChild.data = `Effort: ${rounds > 1 ? "up to " : ""}${counted(rounds, "round")}`;
  };
  control.onchange();
  return { element, control };
}

export function askScreen(setup, signal) {
  const topic = draftBox("question", {
    ariaLabel: "Your question", required: true, className: "first", rows: 4,
    placeholder: "A question, a comparison or a decision to make",
  });
  const [sources, effort, cap] = [sourceFields(setup), effortField(setup), capField(setup)];
  const review = h("input", { type: "checkbox", checked: localStorage.getItem("footnoted-plan") !== "skip" });
  review.onchange = () => localStorage.setItem("footnoted-plan", review.checked ? "show" : "skip");
  takeDrops(sources.picker, signal);

  async function research() {
    const wishes = { loops: Number(effort.control.value), max_cost: cap.value(), approve: review.checked };
    await start("/runs", { topic: topic.value, ...wishes, ...(await sources.values()) });
    topic.forget();
  }

  const recent = h("section.recent");
  get("/runs").then(
    (runs) => runs.length && recent.append(h("h2", "Recent"), runList(runs.slice(0, RECENT))),
    () => recent.remove(),
  );
  return h(
    "div.screen",
    h("h1", "What do you want to know?"),
    h("p.lead", "You get a report in which every claim leads to its source’s own words."),
    form(
      research,
      topic,
      h("div.options", sources.choice, effort.element, cap.element),
      sources.picker.element,
      sources.note,
      problemLine(),
      h("div.actions", h("button.button.primary", "Research"), h("label.check", review, "Show me the plan first")),
    ),
    modelAdvice(setup, "You will get a brief of the sources’ own words, ranked by keywords, and no written report."),
    searchAdvice(setup),
    recent,
  );
}

export function verifyScreen(setup, signal) {
  const text = draftBox("document", {
    ariaLabel: "The text to verify", className: "first", rows: 7,
    placeholder: "Paste a report with its links, or drop a file on this page",
  });
  const chosen = filePicker(setup, "Choose a document", { most: 1, onchange: (files) => (text.hidden = files.length > 0) });
  const [sources, cap] = [filePicker(setup, "Add files to check it against"), capField(setup)];
  takeDrops(chosen, signal);
  // Text copied from a web page or a chatbot keeps its links only in the clipboard's HTML.
  text.onpaste = (event) => {
    const [html, plain] = ["text/html", "text/plain"].map((type) => event.clipboardData.getData(type));
    if (text.value.trim() || !/<a\s[^>]*href="https?:/i.test(html) || /https?:\/\//i.test(plain)) return;
    event.preventDefault();
    chosen.add([new File(['<!doctype html><meta charset="utf-8">', html], "pasted text with links.html")]);
    chosen.element.querySelector("button").focus();
  };

  async function verify() {
    const [id] = await chosen.upload();
    const what = id ? { document: id } : { text: text.value };
    await start("/verify", { ...what, uploads: await sources.upload(), max_cost: cap.value() });
    text.forget();
  }

  const own = setup.docs.length ? ` Unless you add files, it is also checked against ${setup.docs.join(", ")}.` : "";
  return h(
    "div.screen",
    h("h1", "Verify a document"),
    h("p.lead", "Each sentence is checked against the source that it cites, whoever wrote it."),
    form(
      verify,
      text,
      chosen.element,
      sources.element,
      h("p.about", `Word, PDF, HTML, Markdown or plain text. Its links are fetched, and nothing is searched for.${own}`),
      h("div.options", cap.element),
      problemLine(),
      h("div.actions", h("button.button.primary", "Verify")),
    ),
    modelAdvice(setup, "Only dead links, missing figures and misquotations can be found."),
  );
}

export function tableScreen(setup, signal) {
  const names = draftBox("rows", { className: "first", rows: 4, placeholder: "Oslo\nLisbon\nTallinn" });
  const columns = draftBox("columns", { rows: 3, placeholder: "Population in 2020?\nYear in which its metro opened?" });
  const namesField = h("label.field", "Rows: one name a line, or drop a CSV or Excel sheet on this page", names);
  const sheet = filePicker(setup, "Choose a sheet", { most: 1, onchange: (files) => (namesField.hidden = files.length > 0) });
  const [sources, cap] = [sourceFields(setup, "Add files to read"), capField(setup)];
  const lines = (box) => box.value.split("\n").map((line) => line.trim()).filter(Boolean);

  function addDropped(files) {
    const first = !sheet.count() && files.find((file) => /\.(csv|tsv|xlsx)$/i.test(file.name));
    if (first) sheet.add([first]);
    sources.picker.add(files.filter((file) => file !== first));
  }

  async function fillTable() {
    const [id] = await sheet.upload();
    const rows = id ? { sheet: id } : { rows: lines(names) };
    await start("/table", { ...rows, columns: lines(columns), max_cost: cap.value(), ...(await sources.values()) });
    names.forget();
    columns.forget();
  }

  takeDrops({ add: addDropped }, signal);
  return h(
    "div.screen",
    h("h1", "Fill a table"),
    h("p.lead", "Each empty cell is researched, and gets its value with the source’s own words."),
    modelAdvice(setup, "A table cannot be filled without one."),
    form(
      fillTable,
      namesField,
      sheet.element,
      h("p.about", "A sheet’s first column names the things. With no rows at all, each of your files is a row."),
      h("label.field", "Columns to add: one question a line", columns),
      h("div.options", sources.choice, cap.element),
      sources.picker.element,
      sources.note,
      problemLine(),
      h("div.actions", h("button.button.primary", "Fill the table")),
    ),
    searchAdvice(setup),
  );
}
