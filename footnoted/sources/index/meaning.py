"""Search by meaning: passages' vectors, and their nearness to a query joined with its keyword scores."""

import math
import time
from array import array
from collections import Counter
from collections.abc import Callable
from importlib import import_module

from footnoted.events import Indexing, Listener
from footnoted.evidence.records import Page
from footnoted.readers.passages import passages_of, quotable, table_of, text_of
from footnoted.sources.index.database import SPAN, Tables
from footnoted.sources.index.embedding import Embedder, Vector

ACTIVITY = "Indexing passages by meaning"
SAVE_SECONDS = 0.5
PASSAGES_A_TABLE = 25  # Further down a long table, rows differ in names and figures, which keywords find.
UNRELATED = 0.2  # The cosine up to which two texts have nothing to do with each other.
SAME_SUBJECT = 0.5  # The cosine from which they are about one thing, whatever their words.
NEAREST = 200
MEANING_SHARE = 0.6


def add_vectors(tables: Tables, embedder: Embedder, check: Callable[[], None], emit: Listener) -> None:
    """Progress counts passages, since one long document can take minutes."""
    files = tables.without_vectors(embedder.id)
    total = sum(map(tables.passage_count, files))
    done, told = 0, -math.inf
    for file in files:
        page = tables.page(file)
        starts, vectors = array("q"), bytearray()
        seen: Counter[str | None] = Counter()
        for passage in passages_of(page):
            if time.monotonic() - told > SAVE_SECONDS:
                tables.commit()
                emit(Indexing(done, total, ACTIVITY))
                told = time.monotonic()
            done += 1
            seen[table := table_of(page.sentences[passage.start])] += 1
            if table is None or seen[table] <= PASSAGES_A_TABLE:
                check()
                starts.append(passage.start)
                vectors += embedder.embed(text_of(page, passage)).astype("float16").tobytes()
        tables.add_vectors(file, embedder.id, starts.tobytes(), bytes(vectors))
    tables.commit()
    if total:
        emit(Indexing(total, total, ACTIVITY))


def nearest(tables: Tables, model: str, query: Vector) -> dict[int, float]:
    """The passages nearest to the query, with their cosines."""
    numpy = import_module("numpy")
    found: dict[int, float] = {}
    for some in tables.vectors(model):
        keys = numpy.concatenate(
            [file * SPAN + numpy.frombuffer(starts, "int64") for file, starts, _ in some]
        )
        vectors = numpy.frombuffer(b"".join(row[2] for row in some), "float16").reshape(len(keys), -1)
        cosines = vectors.astype("float32") @ query
        best = numpy.argsort(-cosines)[:NEAREST]
        found.update(zip(keys[best].tolist(), cosines[best].tolist(), strict=True))
    return {key: cosine for key, cosine in Counter(found).most_common(NEAREST) if cosine > UNRELATED}


def fuse(by_keywords: dict[int, float], by_meaning: dict[int, float]) -> dict[int, float]:
    """Each score as a share of the best of its kind. Ranks would forget how far ahead an exact match is."""
    best = max(by_keywords.values(), default=1.0)
    fused = {key: (1 - MEANING_SHARE) * score / best for key, score in by_keywords.items()}
    floor = min(by_meaning.values()) - 0.01 if len(by_meaning) == NEAREST else UNRELATED
    reach = max(by_meaning.values(), default=1.0) - floor
    for key, cosine in by_meaning.items():
        fused[key] = fused.get(key, 0.0) + MEANING_SHARE * (cosine - floor) / reach
    return fused


def nearest_sentences(embedder: Embedder, page: Page, passages: list[range], query: Vector) -> list[int]:
    """The position of each passage's sentence that is nearest to the query."""

    def cosine(at: int) -> float:
        return float(embedder.embed(page.sentences[at].text) @ query)

    choices = (quotable(page, passage) for passage in passages)
    return [max(positions, key=cosine) for positions in choices if positions]
