"""What every request passes first. Another site's page can reach a loopback port, by a form or by pointing its own
name here, and is refused."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from offjack.eval.records.files import MAX_BYTES

MAX_REQUEST = 4096  # bytes, for anything but a record
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        objection = _objection(scope) if scope["type"] == "http" else None
        await (objection or self.app)(scope, receive, send_with_headers)


def _objection(scope: Scope) -> Response | None:
    headers, limit = Headers(scope=scope), MAX_BYTES if scope["path"] == "/api/review" else MAX_REQUEST
    host, length = headers.get("host", ""), headers.get("content-length", "0")
    foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and scope["path"].startswith("/api/")
    if foreign or not _OWN_HOST.fullmatch(host) or headers.get("origin", f"http://{host}") != f"http://{host}":
        return refusal(403, "this table answers only its own page: open the address that it printed")
    if "transfer-encoding" in headers or not re.fullmatch(r"[0-9]{1,18}", length):
        return refusal(411, "the request does not say how long it is: send Content-Length")
    if int(length) > limit:
        return refusal(413, f"this is over the limit of {limit:,} bytes: check that it is the right file")
    return None


def refusal(status: int, message: str) -> Response:
    return JSONResponse({"detail": message.encode(errors="replace").decode()}, status)
