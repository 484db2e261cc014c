// The fields that several forms share.
import { upload } from "./api.js";
import { button, fill, h } from "./dom.js";

/** Files that are chosen now and uploaded when the form is sent. With `most` 1, a new one replaces the last. */
export function filePicker(setup, label, { most = setup.most_uploads, onchange = () => {} } = {}) {
  const [list, problem] = [h("ul.files"), h("p.refused", { role: "alert" })];
  const input = h("input", { type: "file", multiple: most > 1, hidden: true });
  const opener = button(label, () => input.click());
  const sent = new WeakMap();
  let files = [];

  function set(chosen) {
    files = chosen;
    const item = (file) => {
      const remove = () => {
        set(files.filter((other) => other !== file));
        opener.focus();
      };
      return h("li", h("bdi", file.name), h("button", { type: "button", ariaLabel: `Remove ${file.name}`, onclick: remove }, "×"));
    };
    fill(list, files.map(item));
    onchange(files);
  }

  function add(more) {
    const large = more.filter((file) => file.size > setup.most_upload_bytes);
    const all = [...(most > 1 ? files : []), ...more.filter((file) => !large.includes(file))];
    const refusals = large.map((file) => `${file.name} is over ${setup.most_upload_bytes / 1e6} MB, so it was left out.`);
    if (all.length > most) refusals.push(`The limit is ${most} at a time, so ${all.length - most} were left out.`);
    problem.textContent = refusals.join(" ");
    set(all.slice(0, most));
  }

  input.onchange = () => {
    add([...input.files]);
    input.value = "";
  };
  return {
    element: h("div.picker", opener, input, list, problem),
    add,
    count: () => files.length,
    async upload() {
      for (const file of files) if (!sent.has(file)) sent.set(file, await upload(file));
      return files.map((file) => sent.get(file));
    },
  };
}

/** Files dropped anywhere on the page go to `picker`, for as long as its screen shows. */
export function takeDrops(picker, signal) {
  const mark = (isOver) => document.body.classList.toggle("dropping", isOver);
  addEventListener("dragover", (event) => mark(event.dataTransfer.types.includes("Files")), { signal });
  addEventListener("dragleave", (event) => event.relatedTarget || mark(false), { signal });
  const dropped = (event) => {
    mark(false);
    if (event.dataTransfer.files.length) picker.add([...event.dataTransfer.files]);
  };
  addEventListener("drop", dropped, { signal });
}

export function select(label, options, value) {
  const control = h("select", options.map(([key, words]) => h("option", { value: key, selected: key === value }, words)));
  return { element: h("label.field", label, control), control };
}

export function capField(setup) {
  const control = h("input", { type: "number", min: 0.001, max: setup.max_cost, step: "any", value: setup.max_cost, required: true });
  const element = h("label.field.cap", { hidden: !setup.model }, "Spend at most, in US$", control);
  control.disabled = !setup.model;
  return { element, value: () => (setup.model ? control.valueAsNumber : undefined) };
}

/** The choice of web or files, with a sentence on where the files' text will go. */
export function sourceFields(setup, addLabel = "Add files") {
  const choice = select("Sources", [["web", "The web"], ["files", "My files"], ["both", "Both"]], setup.sources);
  const note = h("p.about", { role: "status" });
  const picker = filePicker(setup, addLabel, {
    onchange(files) {
      if (files.length && choice.control.value === "web") choice.control.value = "files";
      if (!files.length && !setup.docs.length) choice.control.value = "web";
      explain();
    },
  });

  function explain() {
    const search = `Searches the web with ${setup.search.join(" and ")}`;
    const which = picker.count() ? "the files that you added" : setup.docs.join(", ");
    const passages = setup.model ? ` Passages of them go to the model, ${setup.model}.` : "";
    const sentences = {
      web: `${search}. ${picker.count() ? "The files are not read." : "Or drop files on this page."}`,
      files: `Reads ${which}, and searches no web.${passages}`,
      both: `${search}, and reads ${which}.${passages}`,
    };
    const needsFiles = choice.control.value !== "web" && !which;
    note.textContent = needsFiles ? "Add files, or drop them on this page." : sentences[choice.control.value];
  }

  choice.control.onchange = explain;
  explain();
  const values = async () => ({
    sources: choice.control.value,
    uploads: choice.control.value === "web" ? [] : await picker.upload(),
  });
  return { choice: choice.element, picker, note, values };
}

export function modelAdvice(setup, consequence) {
  return !setup.model && h(
    "div.notice",
    h("p", h("b", "No model is set. "), consequence),
    h("p", "To set one, put ", h("code", "OPENAI_API_KEY=…"), " in a file named ", h("code", ".env"),
      " in the folder where you start footnoted, and start it again. For a local model or another provider, set ",
      h("code", "OPENAI_BASE_URL"), " and ", h("code", "FOOTNOTED_MODEL"), " there."),
  );
}

export function searchAdvice(setup) {
  return !setup.search_is_set && setup.sources !== "files" && h(
    "div.notice",
    h("p", h("b", "No search service is set. "), "Web searches go to public engines, which may block them. For steadier results, set ",
      h("code", "TAVILY_API_KEY"), ", ", h("code", "BRAVE_API_KEY"), " or ", h("code", "SEARXNG_URL"), " in ", h("code", ".env"), "."),
  );
}
