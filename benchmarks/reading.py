"""How much of real pages and PDFs can be quoted word for word.

Usage: python benchmarks/reading.py DATA_FOLDER [--misses]

docs/quality.md says what the data is and where it comes from. Every other page was held out from tuning.
Many misses differ from the gold text only in spaces. The PDF that is missed, habibi.pdf, has one line, and
that is withheld as garbled.
"""

import argparse
import gzip
import json
import time
import unicodedata
from contextlib import suppress
from pathlib import Path

from footnoted.errors import UnreadableError
from footnoted.language.sentences import split_sentences
from footnoted.readers.html.reader import read_html
from footnoted.readers.reading import read_bytes


def gold(folder: Path) -> list[dict]:
    with (folder / "gold.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def plain(text: str) -> str:
    """Text without what a reader cannot see, and without the bars between table cells."""
    text = unicodedata.normalize("NFKC", text).replace("\u00ad", "").replace("\u200b", "")
    text = " ".join(word for word in text.split() if word != "|")
    return text.replace("。 ", "。")  # Chinese and Japanese put no space between sentences.


def read(data: bytes, url: str) -> tuple[list[str], str]:
    """The sentences, or the reason that there are none."""
    try:
        return [sentence.text for sentence in read_bytes(data, url).sentences], ""
    except UnreadableError as error:
        return [], str(error)


def saved_page(folder: Path, item: dict) -> bytes:
    return gzip.decompress((folder / "html" / f"{item['id']}.html.gz").read_bytes())


def cpu_seconds(data: bytes, url: str) -> float:
    """Of the HTML reader alone, in this process."""
    started = time.process_time()
    with suppress(UnreadableError):
        read_html(data.decode(errors="replace"), url)
    return time.process_time() - started


def articles(name: str, folder: Path, items: list[dict], show_misses: bool) -> None:
    wanted = found = spacing = characters = in_article = 0
    seconds = 0.0
    for item in items:
        data = saved_page(folder, item)
        seconds += cpu_seconds(data, item["url"])
        sentences, _ = read(data, item["url"])

        text, article = plain(" ".join(sentences)), plain(item["text"])
        expected = [plain(each) for line in item["text"].splitlines() for each in split_sentences(line)]
        misses = [sentence for sentence in expected if sentence not in text]
        wanted += len(expected)
        found += len(expected) - len(misses)
        spacing += sum(miss.replace(" ", "") in text.replace(" ", "") for miss in misses)
        characters += sum(map(len, sentences))
        in_article += sum(len(sentence) for sentence in sentences if plain(sentence) in article)
        if show_misses:
            for miss in misses:
                print(f"  {item['id'][:8]} missed: {miss[:120]}")
    print(f"pages, {name}: {found:,} of {wanted:,} gold sentences can be quoted ({found / wanted:.1%})")
    print(f"  {spacing} of the {wanted - found} misses differ from the text read only in spaces")
    print(f"  {in_article / characters:.1%} of the text read is gold text")
    print(f"  {1000 * seconds / len(items):.0f} ms of CPU a page")


def other_languages(folder: Path) -> None:
    wanted = found = 0
    for item in gold(folder):
        sentences, reason = read(saved_page(folder, item), item["url"])
        text = plain(" ".join(sentences))
        for phrase in item["with"]:
            wanted += 1
            if plain(phrase) in text:
                found += 1
            else:
                print(f"  {item['id']} missed: {phrase} {reason}")
    print(f"pages-multilingual: {found} of {wanted} phrases")


def pdfs(folder: Path) -> None:
    items = gold(folder)
    right = 0
    for item in items:
        sentences, reason = read((folder / item["file"]).read_bytes(), item["file"])
        if plain(item["expect"]) in plain(" ".join(sentences)) if item["expect"] else reason:
            right += 1
        else:
            print(f"  {item['file']} missed: {item['expect']} {reason}")
    print(f"pdfs: {right} of {len(items)} files")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds pages, pages-multilingual and pdfs")
    parser.add_argument("--misses", action="store_true", help="list the article sentences that were missed")
    options = parser.parse_args()
    read_html("<style>body p { display: block }</style><p>The libraries load now, outside the timing.", "")
    pages = gold(options.data / "pages")
    articles("tuning half", options.data / "pages", pages[0::2], options.misses)
    articles("other half", options.data / "pages", pages[1::2], options.misses)
    other_languages(options.data / "pages-multilingual")
    pdfs(options.data / "pdfs")


if __name__ == "__main__":
    main()
