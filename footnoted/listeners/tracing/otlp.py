"""Spans for OpenTelemetry, under its GenAI conventions. No tracer provider is made or touched."""

import json
import logging
import threading
from typing import Any

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import SERVICE_NAME, Resource
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import SpanExportResult
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanContext, SpanKind, Status, StatusCode, TraceFlags

from footnoted.listeners.tracing.spans import Span

CURE = "Check that the collector is running, and OTEL_EXPORTER_OTLP_ENDPOINT and OTEL_EXPORTER_OTLP_HEADERS."


class _Complaints(logging.Handler):
    """The exporter gives its reasons only to its log, which without a handler goes to standard error."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._thread = threading.get_ident()
        self.said: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        # The library's other loggers may quote a header, and so a key.
        if record.thread == self._thread and record.name == OTLPSpanExporter.__module__:
            self.said.append(record.getMessage())


def send(trace_id: str, root_id: str, spans: list[Span]) -> None:
    log, complaints = logging.getLogger("opentelemetry"), _Complaints()
    log.addHandler(complaints)
    try:
        resource = Resource.create()
        if str(resource.attributes[SERVICE_NAME]).startswith("unknown_service"):
            resource = resource.merge(Resource({SERVICE_NAME: "footnoted"}))
        exporter = OTLPSpanExporter()
        result = exporter.export([_converted(span, trace_id, root_id, resource) for span in spans])
        exporter.shutdown()  # type: ignore[no-untyped-call]
    finally:
        log.removeHandler(complaints)
    if result is not SpanExportResult.SUCCESS:
        raise ConnectionError(*complaints.said[:1])


def _converted(span: Span, trace_id: str, root_id: str, resource: Resource) -> ReadableSpan:
    def context(span_id: str) -> SpanContext:
        return SpanContext(int(trace_id, 16), int(span_id[:16], 16), False, TraceFlags(TraceFlags.SAMPLED))

    return ReadableSpan(
        span.name,
        context(span.id),
        parent=None if span.id == root_id else context(root_id),
        resource=resource,
        attributes={name: value for name, value in _attributes(span).items() if value not in (None, "")},
        kind=SpanKind.CLIENT if span.kind == "model" else SpanKind.INTERNAL,
        status=Status(StatusCode.ERROR, span.error) if span.error else Status(StatusCode.OK),
        start_time=int(span.started * 1e9),
        end_time=int(span.ended * 1e9),
        instrumentation_scope=InstrumentationScope("footnoted"),
    )


def _attributes(span: Span) -> dict[str, Any]:
    if span.kind == "tool":
        return {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": span.name,
            "gen_ai.tool.call.arguments": span.input,
            "gen_ai.tool.call.result": span.output,
        }
    messages = {
        "gen_ai.input.messages": _messages("user", span.input),
        "gen_ai.output.messages": _messages("assistant", span.output),
    }
    if span.kind == "run":
        return {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "footnoted", **messages}
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",  # The conventions name the protocol, whoever serves it.
        "gen_ai.request.model": span.model,
        "gen_ai.usage.input_tokens": span.input_tokens,
        "gen_ai.usage.output_tokens": span.output_tokens,
        "footnoted.cost_usd": span.cost,
        **messages,
    }


def _messages(role: str, text: str) -> str:
    message = {"role": role, "parts": [{"type": "text", "content": text}]}
    return json.dumps([message], ensure_ascii=False) if text else ""
