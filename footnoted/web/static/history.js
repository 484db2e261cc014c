// The list of runs.
import { get, remove } from "./api.js";
import { counted, dialog, fill, h, problemLine, shorten } from "./dom.js";

const JOBS = { research: "Report", verify: "Verification", table: "Table" };
const STATUSES = { running: "Running", waiting: "Waiting for you", stopped: "Stopped", failed: "Failed" };
const MOST_SHOWN = 200;
const REFRESH_MILLISECONDS = 3000;
const when = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export function confirmDelete(run, then) {
  const content = [
    h("p", { dir: "auto" }, shorten(run.topic, 200)),
    h("p.about", "Its saved files go for good, and so do its uploads and their index, unless another run uses them."),
  ];
  const action = async () => {
    await remove(`/runs/${run.id}`);
    await then();
  };
  dialog("Delete this run?", content, h("button.button.danger", "Delete"), action).querySelector("[type=button]").focus();
}

export function runList(runs, onDelete) {
  const item = (run) => h(
    "li",
    h("div",
      h("a", { href: `/runs/${run.id}`, dir: "auto" }, shorten(run.topic, 180)),
      h("p.about",
        STATUSES[run.status] && h(`b.status.${run.status}`, STATUSES[run.status]),
        `${run.follows ? "Follow-up" : JOBS[run.job] ?? run.job} · ${when.format(new Date(run.began))}`)),
    onDelete && h("button.button.quiet",
      { ariaLabel: `Delete ${shorten(run.topic, 60)}`, onclick: () => confirmDelete(run, onDelete) }, "Delete"),
  );
  return h("ul.runs", runs.map(item));
}

export async function historyScreen(setup, signal) {
  const search = h("input", {
    type: "search", ariaLabel: "Search questions and reports", placeholder: "Search questions and reports",
    value: new URLSearchParams(location.search).get("q") ?? "", className: "first",
  });
  const [list, count, problem] = [h("div"), h("p.about", { role: "status" }), problemLine()];
  let shown, timer;

  async function refresh() {
    const query = search.value;
    const runs = await get(`/runs?q=${encodeURIComponent(query)}`);
    if (query !== search.value || signal.aborted) return;
    problem.textContent = "";
    clearTimeout(timer);
    if (runs.some((run) => run.status === "running")) timer = setTimeout(quietly, REFRESH_MILLISECONDS);
    // Drawing it again would cost the keyboard its place.
    const now = JSON.stringify([query, runs.map((run) => [run.id, run.status])]);
    if (now === shown) return;
    shown = now;
    const more = runs.length > MOST_SHOWN ? `. These are the latest ${MOST_SHOWN}: search to find others.` : "";
    const none = query ? "Nothing matches." : "Nothing yet. Runs from this page and from the command will be here.";
    count.textContent = runs.length ? counted(runs.length, "run") + more : none;
    fill(list, runList(runs.slice(0, MOST_SHOWN), refresh));
  }

  const quietly = () => refresh().catch((error) => (problem.textContent = error.message));
  search.oninput = () => {
    history.replaceState(null, "", search.value ? `?q=${encodeURIComponent(search.value)}` : location.pathname);
    clearTimeout(timer);
    timer = setTimeout(quietly, 120);
  };
  await refresh();
  return h("div.screen", h("h1", "History"), search, problem, count, list);
}
