"""Search by meaning, for the `semantic` extra: the model, its vectors, and their share in a score."""

import math
import os
import time
from array import array
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from footnoted.errors import UsageError, missing_extra
from footnoted.events import Indexing, Listener, Notice
from footnoted.evidence.records import Page
from footnoted.language.text import one_line, shorten
from footnoted.readers.passages import passages_of, quotable, table_of, text_of
from footnoted.settings import NO_MODEL
from footnoted.sources.index.database import SPAN, Tables

ACTIVITY = "Indexing passages by meaning"
SAVE_SECONDS = 0.5
PASSAGES_A_TABLE = 25  # Further down a long table, rows differ in names and figures, which keywords find.
UNRELATED = 0.2  # The cosine up to which two texts have nothing to do with each other.
SAME_SUBJECT = 0.5  # The cosine from which they are about one thing, whatever their words.
NEAREST = 200
MEANING_SHARE = 0.6
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 256

Vector = Any  # A NumPy array. The core install has no NumPy.

_LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub")
# The first that a model has is used.
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class Embedder:
    def __init__(self, name: str, weights: Path, tokenizer: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read on import.
        runtime = import_module("onnxruntime")
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = runtime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        tokenizers = import_module("tokenizers")
        self._tokenize = partial(
            tokenizers.Tokenizer.from_file(str(tokenizer)).compile().encode,
            padding=None,
            truncation=tokenizers.Truncation(MOST_TOKENS),
        )
        self.is_english_only = name == DEFAULT_MODEL
        # Vectors are kept under this, so that those of two models never meet.
        self.id = ascii((str(weights), weights.stat().st_size, weights.stat().st_mtime_ns))

    def embed(self, text: str) -> Vector:
        """Of length one. Texts go one by one: on a processor, padding a batch costs more than it saves."""
        numpy = import_module("numpy")
        tokens = self._tokenize(text)
        known = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask}
        inputs = {
            wanted.name: numpy.array([known.get(wanted.name, tokens.type_ids)], dtype="int64")
            for wanted in self._session.get_inputs()
        }
        output = self._session.run(None, inputs)[0][0]
        vector = output.mean(axis=0) if output.ndim == 2 else output
        return vector / (numpy.linalg.norm(vector) or 1)


def load_embedder(name: str | None, may_download: bool, emit: Listener) -> Embedder | None:
    """The named model, or the default one where the extra is installed."""
    if name and name.lower() == NO_MODEL:
        return None
    if not all(map(find_spec, _LIBRARIES)):
        if name:
            raise missing_extra("--embedding-model", "semantic")
        return None
    try:
        return _load(name or DEFAULT_MODEL, *_files(name or DEFAULT_MODEL, may_download or bool(name), emit))
    except Exception as error:  # Three libraries, each with errors of its own.
        reason = shorten(one_line(str(error)), 200)
        if name:
            raise UsageError(
                f"Cannot load the embedding model {name} ({reason}). "
                "Name a Hugging Face model or a folder that has tokenizer.json and onnx/model.onnx."
            ) from None
        emit(Notice(f"Documents are searched by keywords alone: {DEFAULT_MODEL} did not load ({reason})."))
        return None


@lru_cache(maxsize=1)
def _load(name: str, weights: Path, tokenizer: Path) -> Embedder:
    embedder = Embedder(name, weights, tokenizer)
    embedder.embed("A model that cannot run fails here.")
    return embedder


def _files(name: str, may_download: bool, emit: Listener) -> tuple[Path, Path]:
    """The weights and the tokenizer. Once they are on disk, the network is not asked again."""
    if (folder := Path(name).expanduser()).is_dir():
        found = next((folder / file for file in _WEIGHTS if (folder / file).is_file()), folder / _WEIGHTS[1])
        return found.absolute(), folder.absolute() / "tokenizer.json"

    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    hub = import_module("huggingface_hub")

    def fetch(local_files_only: bool) -> tuple[Path, Path]:
        tokenizer = hub.hf_hub_download(name, "tokenizer.json", local_files_only=local_files_only)
        for file in _WEIGHTS:
            with suppress(hub.errors.EntryNotFoundError):
                weights = hub.hf_hub_download(name, file, local_files_only=local_files_only)
                return Path(weights), Path(tokenizer)
        raise FileNotFoundError("no ONNX weights were found")

    with suppress(FileNotFoundError):
        return fetch(local_files_only=True)
    if not may_download:
        raise FileNotFoundError("it is downloaded only by a run that has an output folder")
    emit(Notice(f"Downloading {name} from Hugging Face, once, to search documents by meaning."))
    return fetch(local_files_only=False)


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
