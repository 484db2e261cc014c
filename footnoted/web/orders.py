"""What a request may ask for. No field names a path, a key, a server or a host to allow."""

import json
from contextlib import suppress
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from footnoted.errors import FootnotedError, SaveError, UsageError
from footnoted.jobs.background import OutlineName
from footnoted.language.text import one_line, shorten
from footnoted.runs.catalog import Entry
from footnoted.runs.store import RUN_ID
from footnoted.runs.uploads import UPLOAD_ID
from footnoted.system.files import write_atomically

ORDER = "order.json"  # Saved before the run starts, so that even one that was still queued can go on.
MOST_UPLOADS = 100

UploadId = Annotated[str, Field(pattern=UPLOAD_ID)]
Amount = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Choice = Literal["web", "files", "both"]


class Fields(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Capped(Fields):
    max_cost: Amount | None = None
    max_tokens: int | None = Field(None, gt=0)

    @property
    def caps(self) -> dict[str, Any]:
        return self.model_dump(include=set(Capped.model_fields), exclude_none=True)


class Order(Capped):
    """A run to start."""

    max_time: Amount | None = None
    uploads: list[UploadId] = Field(default=[], max_length=MOST_UPLOADS)  # Files to use as sources.
    sources: Choice | None = None

    @property
    def all_uploads(self) -> list[str]:
        return self.uploads


class Research(Order):
    topic: str
    loops: int | None = Field(None, ge=0)
    outline: OutlineName | None = None
    language: str | None = Field(None, max_length=40)
    approve: bool = False
    follows: str | None = Field(default=None, pattern=RUN_ID)
    rewords: str | None = Field(None, pattern=RUN_ID)  # A run whose sources stand in for the server's.


class Verify(Order):
    text: str = ""
    document: UploadId | None = None

    @property
    def all_uploads(self) -> list[str]:
        return [*self.uploads, *filter(None, [self.document])]


class Fill(Order):
    sheet: UploadId | None = None
    rows: list[str] = []
    columns: list[str] = []

    @property
    def all_uploads(self) -> list[str]:
        return [*self.uploads, *filter(None, [self.sheet])]


ORDERS: dict[str, type[Order]] = {"research": Research, "verify": Verify, "table": Fill}


class Answer(Fields):
    change: str = Field("", max_length=2000)
    plan: int | None = None  # The number of the plan that was read.


T = TypeVar("T", bound=Fields)


def read_fields(shape: type[T], body: bytes) -> T:
    try:
        return shape.model_validate_json(body or b"{}")
    except ValidationError as error:
        problems = error.errors(include_input=False)
    problem = next((one for one in problems if one["type"] == "extra_forbidden"), problems[0])
    if not problem["loc"]:
        raise UsageError("The request must be one JSON object.")
    name = shorten(one_line(str(problem["loc"][0])), 60)
    if problem["type"] == "extra_forbidden":
        raise UsageError(
            f"There is no field {name}. The fields are: {', '.join(sorted(shape.model_fields)) or 'none'}. "
            "Other settings are options of footnoted serve."
        )
    raise UsageError(f"{name}: {problem['msg']}.")


def save_order(entry: Entry, order: Order) -> None:
    assert entry.folder
    try:
        entry.folder.mkdir(parents=True, exist_ok=True)
        write_atomically(
            entry.folder / ORDER, json.dumps({"fields": order.model_dump(exclude_defaults=True)}).encode()
        )
    except OSError as error:
        raise SaveError(
            f"Cannot save a run in {entry.folder.parents[1]}: {error.strerror}. Check --out."
        ) from None


def order_of(entry: Entry) -> Order | None:
    """If the page started the run."""
    with suppress(OSError, ValueError, LookupError, TypeError, FootnotedError):
        fields = json.loads((entry.folder / ORDER).read_bytes())["fields"] if entry.folder else None
        return read_fields(ORDERS[entry.record.job], json.dumps(fields).encode())
    return None
