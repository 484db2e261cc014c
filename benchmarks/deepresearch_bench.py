"""Run the DeepResearch Bench prompts, and write the file that its scorer takes.

    python benchmarks/deepresearch_bench.py PROMPTS.jsonl [--model NAME] [--limit N] [--out DIR]

PROMPTS.jsonl is data/prompt_data/query.jsonl of https://github.com/Ayanami0730/deep_research_bench.
Other settings come from the environment, .env or footnoted.yaml. Run it again to go on.
"""

import argparse
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.quality import file_name, kept, read_lines, research_or_resume, write_lines
from footnoted import FootnotedError
from footnoted.report.links import source_url
from footnoted.report.phrases import Phrases

LANGUAGES = {"en": "English", "zh": "Chinese"}


def article_of(report):
    """The report with `[1]` for citations and a plain list of addresses, a form that the scorer reads.

    The quotes under each reference are left out, since the scorer would take them for cited claims.
    """
    text = report.markdown_report.rpartition(f"\n## {Phrases(report.language)('Source Notes')}\n")[0]
    citation = r"\[\[(\d+)\]\]\(#q[\d-]+\)"
    cited = set(map(int, re.findall(citation, text)))
    references = [f"[{s.id}] {source_url(s)} - {s.title}" for s in report.sources if s.id in cited]
    heading = f"## {Phrases(report.language)('References')}"
    return "\n".join([re.sub(citation, r"[\1]", text), heading, "", *references])


def answer(task, folder, model):
    language = LANGUAGES.get(task.get("language"))
    report = research_or_resume(task["prompt"], folder, model=model, language=language)
    # A task left out would raise the average, so one without evidence is scored as it is.
    article = article_of(report) if report else "No evidence found."
    return {"id": task["id"], "prompt": task["prompt"], "article": article}


def run_tasks(given):
    rows, path = [], given.out / "footnoted.jsonl"
    tasks = read_lines(given.prompts, ("id", "prompt"))[: given.limit]
    for task in tasks:
        folder = given.out / file_name(task["id"])
        folder.mkdir(parents=True, exist_ok=True)
        rows.append(kept(folder / "article.jsonl", answer, task, folder, given.model))
        write_lines(path, rows)
        print(f"{len(rows)} of {len(tasks)}: {len(rows[-1]['article']):,} characters", flush=True)
    print(f"Copy {path} to the scorer's data/test_data/raw_data/.")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--limit", type=int, help="how many prompts")
    parser.add_argument("--out", type=Path, default=Path("Results", "deepresearch-bench"))
    try:
        run_tasks(parser.parse_args(arguments))
    except FootnotedError as error:
        sys.exit(f"{error}\nRun the same command to go on.")
    except KeyboardInterrupt:
        sys.exit("Stopped. Run the same command to go on.")


if __name__ == "__main__":
    main()
