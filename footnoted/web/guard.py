"""Who may talk to the server, and what a browser may do with its answers."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from footnoted.web.ticket import Ticket

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


class Guard:
    """The token travels in a header alone. A cookie would be sent to every other port of this machine."""

    def __init__(self, app: ASGIApp, port: int, token: str, ticket: Ticket) -> None:
        self._app, self._token, self._ticket = app, token, ticket
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await (self._own_answer(scope) or self._app)(scope, receive, send_with_headers)

    def _own_answer(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        # A site can point its own name at this machine, but the browser still sends that name.
        if (host := headers.get("host", "").lower()) not in self._hosts:
            return JSONResponse({"error": "Use the address that footnoted serve printed."}, 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return JSONResponse({"error": "Requests from other sites are refused."}, 403)
        is_trade = (scope["method"], scope["path"]) == ("POST", "/api/token")
        has_ticket = is_trade and _bears(headers, self._ticket.code)
        if has_ticket and (token := self._ticket.redeem(scope["client"], scope["server"])):
            return JSONResponse({"token": token})
        if scope["path"].startswith("/api") and not _bears(headers, self._token, self._ticket.token):
            error = "Send the token that footnoted serve printed, as Authorization: Bearer TOKEN."
            return JSONResponse({"error": error}, 401, {"WWW-Authenticate": "Bearer"})
        return None


def _bears(headers: Headers, *accepted: str | None) -> bool:
    scheme, _, sent = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and any(
        secrets.compare_digest(sent.encode(), one.encode()) for one in accepted if one
    )
