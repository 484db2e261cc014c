"""One request to an OpenAI-compatible server, with each failure turned into what to do about it."""

import json
import re
import threading
from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from footnoted.errors import OutageError, ServiceError, UnusableReplyError
from footnoted.model.catalog import Profile
from footnoted.model.parsing import without_thinking
from footnoted.model.tokens import estimate
from footnoted.net.addresses import is_local, site_of
from footnoted.net.connections import certificates
from footnoted.net.retry import Transient, is_transient, retry_after
from footnoted.settings import Settings
from footnoted.text import one_line, printable, shorten

if TYPE_CHECKING:
    import openai

SECONDS_A_CALL = 600.0
LOCAL_PATIENCE = 3  # A model on a CPU writes a few tokens a second.
LOCAL_TEMPERATURE = 0.3  # At the usual 1.0 a small model wanders. Hosted reasoning models reject any.
REPLY_FORMATS = ("json_schema", "json_object", "text")
CAP_NAMES = ("max_tokens", "max_completion_tokens")

_TOO_LONG = re.compile(r"context.(length|size|window)|too long|too large|too many tokens|maximum context")
_NO_CREDIT = re.compile(r"insufficient_quota|credit_balance|spend_limit")

# Requests in flight by server, across runs: a server that answers one at a time makes them queue.
_queued: Counter[str] = Counter()
_queue_lock = threading.Lock()


class TooLong(Exception):
    """The prompt did not fit the model's real window."""


class TimedOut(Transient):
    """No reply came, though the server may have worked, and billed, all the same."""


@dataclass
class Completion:
    text: str
    cut_off: bool
    input_tokens: int
    output_tokens: int
    cached_tokens: int = 0
    cost: float | None = None
    refusal: str = ""
    truncated: bool = False  # The server dropped part of the prompt.


@dataclass(frozen=True)
class Dialect:
    """What this server has been found to accept for one model."""

    cap_name: str
    reply_format: str = REPLY_FORMATS[0]
    most_tokens: int = 10**9
    caps_tried: int = 1
    takes_temperature: bool = True


class Client:
    def __init__(self, settings: Settings) -> None:
        self.url = settings.model_url
        self._settings = settings
        self._dialects: dict[str, Dialect] = {}
        self._sdk: openai.OpenAI | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        if self._sdk:
            self._sdk.close()

    def complete(
        self, profile: Profile, prompt: str, cap: int, schema: dict[str, Any] | None, seconds_left: float
    ) -> Completion:
        import openai

        # Ollama ignores max_completion_tokens, and OpenAI's reasoning models reject max_tokens.
        usual = Dialect(CAP_NAMES[site_of(self.url).endswith(("openai.com", "azure.com"))])
        model = profile.name
        dialect = self._dialects.get(model, usual)
        while True:
            request: dict[str, Any] = {"model": model, "messages": [{"role": "user", "content": prompt}]}
            if dialect.caps_tried <= len(CAP_NAMES):
                request[dialect.cap_name] = min(cap, dialect.most_tokens)
            if dialect.takes_temperature and is_local(self.url) and not profile.listing:
                request["temperature"] = LOCAL_TEMPERATURE
            if schema and dialect.reply_format != "text":
                described = {"json_schema": schema} if dialect.reply_format == "json_schema" else {}
                request["response_format"] = {"type": dialect.reply_format, **described}
            try:
                response = self._send(request, seconds_left)
            except openai.APIStatusError as error:
                status, said = error.status_code, json.dumps(error.body, ensure_ascii=False, default=str)
                if simpler := _simpler(dialect, request, status, said.lower()):
                    dialect = simpler
                    continue
                raise self._failure(model, status, error.body, retry_after(error.response.headers)) from None
            if dialect != usual:
                self._dialects[model] = dialect
            return self._read(response, model, prompt)

    def _send(self, request: dict[str, Any], seconds_left: float) -> Any:
        import openai

        with self._lock:
            self._sdk = self._sdk or openai.OpenAI(
                base_url=self.url,
                api_key=self._settings.services.get("OPENAI_API_KEY", "no-key"),
                max_retries=0,
                http_client=openai.DefaultHttpxClient(verify=certificates()),
            )
        with _queue_lock:
            _queued[self.url] += 1
            turns = _queued[self.url] * (LOCAL_PATIENCE if is_local(self.url) else 1)
        seconds = max(0.01, min(SECONDS_A_CALL * turns, seconds_left))
        try:
            # Plain JSON in and out: servers stray from the SDK's types, which also take long to load.
            timeout = openai.Timeout(seconds, connect=min(seconds, 10))
            return self._sdk.post(
                "/chat/completions", cast_to=object, body=request, options={"timeout": timeout}
            )
        except openai.APITimeoutError:
            raise TimedOut(f"no reply within {seconds:.0f} s") from None
        except openai.APIConnectionError as error:
            raise Transient(self._settings.redact(f"no connection ({error.__cause__ or error})")) from None
        except (json.JSONDecodeError, UnicodeDecodeError):
            raise Transient("a reply with broken JSON") from None
        finally:
            with _queue_lock:
                _queued[self.url] -= 1

    def _read(self, response: Any, model: str, prompt: str) -> Completion:
        if not isinstance(response, dict):
            raise ServiceError(
                f"{self.server} answered with a web page, not a completion. "
                "Check OPENAI_BASE_URL: it usually ends in /v1."
            )
        if (error := response.get("error")) and not response.get("choices"):
            code = error.get("code") if isinstance(error, dict) else None
            raise self._failure(model, code if isinstance(code, int) else 500, error, None)
        try:
            choice, usage = response["choices"][0], response.get("usage") or {}
            text, reason = choice["message"].get("content") or "", choice.get("finish_reason")
            completion = Completion(
                text=printable(without_thinking(text)),
                cut_off=reason == "length",
                input_tokens=int(usage.get("prompt_tokens") or estimate(prompt)),
                output_tokens=int(usage.get("completion_tokens") or estimate(text)),
                cached_tokens=int((usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0),
                refusal=one_line(
                    choice["message"].get("refusal") or "content filter" * (reason == "content_filter")
                ),
            )
        except (LookupError, TypeError, AttributeError, ValueError):
            raise Transient("a reply that is not a chat completion") from None
        # Ollama says nothing when it drops the start of a prompt, but then counts exactly one full window.
        counted = completion.input_tokens
        is_window = counted >= 2048 and counted.bit_count() == 1
        completion.truncated = is_window and is_local(self.url) and estimate(prompt) > counted
        return completion

    @property
    def server(self) -> str:
        return f"The model server at {self._settings.redact(self.url)}"

    def _failure(self, model: str, status: int, body: object, wait: float | None) -> Exception:
        message = body.get("message", body) if isinstance(body, dict) else body
        said = f"HTTP {status}: " + shorten(one_line(self._settings.redact(str(message))), 300).rstrip(".")
        details = str(body).lower()
        if status == 402 or _NO_CREDIT.search(details):
            return ServiceError(f"The account's quota is spent ({said}). Add credit or raise its limit.")
        if status in (401, 403):
            cure = "Check OPENAI_API_KEY."
            if "OPENAI_API_KEY" not in self._settings.services:
                cure = "Set OPENAI_API_KEY in the same place as OPENAI_BASE_URL (the environment, or .env)."
            return ServiceError(f"{self.server} refused the key (HTTP {status}). {cure}")
        if status == 413 or (status != 429 and _TOO_LONG.search(details)):
            return TooLong()
        if status == 404 or re.search(
            r"model.{0,60}(not.found|not.exist)|(invalid|unknown|valid).model", details
        ):
            return ServiceError(
                f"{self.server} does not know the model {model} ({said}). "
                "Name one that it serves with --model, and check that OPENAI_BASE_URL ends in /v1."
            )
        if is_transient(status):
            return Transient(said, wait)
        if re.search("content.(filter|policy|management)|invalid_prompt", details):
            return UnusableReplyError(f"the server refused the prompt ({said})")
        return OutageError(f"{self.server} rejected the request ({said}). Check --model and OPENAI_BASE_URL.")


def _simpler(dialect: Dialect, request: dict[str, Any], status: int, said: str) -> Dialect | None:
    """The next thing to try after a server rejected a parameter, if that is what happened."""
    names_format = re.search("response_format|json_schema|json_object|grammar", said)
    if not (status in (400, 422) or (status in (500, 501) and names_format)):
        return None
    if "temperature" in request and "temperature" in said:
        return replace(dialect, takes_temperature=False)
    if dialect.cap_name in request and dialect.cap_name in said and "context" not in said:
        cap = request[dialect.cap_name]
        if re.search("too large|at most|range|less than|maximum|exceed", said) and cap > 1024:
            return replace(dialect, most_tokens=cap // 2)
        other = CAP_NAMES[dialect.cap_name == CAP_NAMES[0]]
        return replace(dialect, cap_name=other, caps_tried=dialect.caps_tried + 1)
    if "response_format" in request and (names_format or not re.search(f"model|{_TOO_LONG.pattern}", said)):
        return replace(dialect, reply_format=REPLY_FORMATS[REPLY_FORMATS.index(dialect.reply_format) + 1])
    return None
