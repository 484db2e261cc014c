"""One model: each call fits the budget, is tried again if it may pass, and is made only once."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from string import Template
from typing import Any, TypeVar

from footnoted.calls import Calls, Stage
from footnoted.errors import FootnotedError, OutageError, ServiceError, UnusableReplyError
from footnoted.events import Listener, ModelCalled
from footnoted.model.budget import Budget
from footnoted.model.catalog import Profile
from footnoted.model.client import Client, Completion, TimedOut, TooLong
from footnoted.model.tokens import estimate
from footnoted.net.retry import Transient, retrying

T = TypeVar("T")

ATTEMPTS = 6
SMALLEST_CONTEXT = 1200
CHAT_TEMPLATE_TOKENS = 80
THINKING_TOKENS = 4000  # Reasoning counts against a reply's cap.


@dataclass
class Model:
    profile: Profile
    client: Client
    calls: Calls
    budget: Budget
    templates: Mapping[str, Template]
    emit: Listener

    def fitting(self, step: Callable[[], T]) -> T:
        """Run a step that builds prompts, and again with smaller ones each time one is too long."""
        while True:
            try:
                return step()
            except TooLong:
                if self.profile.context < SMALLEST_CONTEXT:
                    raise ServiceError(
                        f"{self.profile.name} refuses even short prompts as too long. "
                        "Give it a context of at least 2,000 tokens, or choose another model."
                    ) from None

    def complete(
        self, name: str, prompt: str, reply_tokens: int, schema: dict[str, Any] | None, stage: Stage
    ) -> Completion:
        """One recorded call. `reply_tokens` is what the answer needs; thinking gets more if there is room."""
        profile, prompt_tokens = self.profile, estimate(prompt) + CHAT_TEMPLATE_TOKENS
        spare = profile.context - prompt_tokens - reply_tokens
        cap = reply_tokens + (min(THINKING_TOKENS, max(0, spare)) if profile.context > 8192 else 0)
        least, most = (profile.cost(prompt_tokens, tokens) or 0.0 for tokens in (reply_tokens, cap))

        def attempt() -> Completion:
            with self.budget.hold(stage, least, most, lambda: self.calls.check(stage)) as held:
                share = (held - least) / (most - least) if held < most else 1.0
                affordable = reply_tokens + int((cap - reply_tokens) * share)
                began = time.monotonic()
                try:
                    reply = self.client.complete(
                        profile, prompt, affordable, schema, self.budget.seconds_left(stage)
                    )
                except (Transient, TooLong, FootnotedError) as error:
                    self.budget.write_off(held if isinstance(error, TimedOut) else 0.0)
                    said = str(error) or "the prompt is too long"
                    self.emit(
                        ModelCalled(
                            name, profile.name, prompt, "", 0, 0, None, time.monotonic() - began, said
                        )
                    )
                    raise
                seconds, tokens = time.monotonic() - began, (reply.input_tokens, reply.output_tokens)
                reply.cost = profile.cost(*tokens, reply.cached_tokens)
                self.budget.spend(*tokens, reply.cost, seconds)
            self.emit(ModelCalled(name, profile.name, prompt, reply.text, *tokens, reply.cost, seconds))
            return reply

        def call() -> Completion:
            return retrying(attempt, lambda seconds: self.calls.pause(seconds, stage), ATTEMPTS)

        try:
            reply = self.calls.once("model", (profile.name, prompt, reply_tokens), Completion, call, stage)
            if reply.truncated:
                raise TooLong
        except TooLong:
            smaller = int((prompt_tokens + reply_tokens) * 0.7)
            self.profile = replace(profile, context=min(self.profile.context, smaller))
            raise
        except Transient as error:
            self.calls.check(stage)
            wait = f" It asks for a wait of {error.retry_after:.0f} s." if error.retry_after else ""
            raise OutageError(
                f"{self.client.server} keeps failing: {error}.{wait} "
                "Check that it is running and that OPENAI_BASE_URL is right, or try again later."
            ) from None
        if reply.refusal:
            raise UnusableReplyError(f"the model refused: {reply.refusal}")
        return reply
