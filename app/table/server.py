"""The table's web server. It listens on loopback only, and answers only its own page."""

import re
import socket
import threading
import webbrowser
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, StrictInt

from offjack.app.table.lobby import Lobby, NoSuchGameError
from offjack.app.table.scenes import Json, walk_through
from offjack.app.table.sitting import OutOfTurnError
from offjack.eval.coach import review
from offjack.eval.records.files import MAX_BYTES, parse_record, record_text
from offjack.eval.records.scorebook import scorebook_of
from offjack.runtime.errors import InputError, quote

LOOPBACK = "127.0.0.1"
MAX_REQUEST = 4096  # bytes, for anything but a record
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_STATUS = {NoSuchGameError: 404, OutOfTurnError: 409}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class GameRequest(BaseModel):
    game: str
    partner: str = "best"
    opponents: str = "best"
    rules: dict[str, bool | int | str] = {}


class AdvanceRequest(BaseModel):
    clock: StrictInt


class MoveRequest(AdvanceRequest):
    move: str


def make_app(*, own_bots: Sequence[str] = (), judge: str = "best", seed: int | None = None) -> FastAPI:
    """`judge` gives the hints and reviews. With a `seed`, the server's nth game always has the same deals."""
    lobby, app = Lobby(own_bots, judge, seed), FastAPI(openapi_url=None)
    app.middleware("http")(_guard)

    @app.exception_handler(InputError)
    def refuse(_: Request, error: InputError) -> Response:
        return _refusal(_STATUS.get(type(error), 422), str(error))

    @app.exception_handler(RequestValidationError)
    def refuse_shape(_: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        return _refusal(422, f"{quote(fault['loc'][-1])} in the request is wrong: {fault['msg']}")

    @app.get("/api/options")
    def options() -> Json:
        return lobby.options()

    @app.post("/api/games", status_code=201)
    def start(wish: GameRequest) -> Json:
        key = lobby.start(wish.game, wish.partner, wish.opponents, wish.rules)
        return {"key": key} | state(key)

    @app.get("/api/games/{key}")
    def state(key: str) -> Json:
        with lobby.at(key) as sitting:
            return sitting.state()

    @app.post("/api/games/{key}/move")
    def move(key: str, wish: MoveRequest) -> Json:
        with lobby.at(key) as sitting:
            sitting.move(wish.clock, wish.move)
            return sitting.state()

    @app.post("/api/games/{key}/advance")
    def advance(key: str, wish: AdvanceRequest) -> Json:
        with lobby.at(key) as sitting:
            sitting.advance(wish.clock)
            return sitting.state()

    @app.get("/api/games/{key}/hint")
    def hint(key: str) -> Json:
        with lobby.at(key) as sitting:
            return sitting.hint()

    @app.get("/api/games/{key}/review")
    def review_hand(key: str) -> Json:
        with lobby.at(key) as sitting:
            return sitting.review()

    @app.get("/api/games/{key}/record")
    def download(key: str) -> Response:
        with lobby.at(key) as sitting:
            record = sitting.record()
        headers = {"Content-Disposition": f'attachment; filename="{record.game}{scorebook_of(record.game).suffix}"'}
        return Response(record_text(record), media_type="application/json", headers=headers)

    @app.post("/api/review")
    async def review_file(request: Request) -> Json:
        record = await run_in_threadpool(parse_record, await request.body())
        return await run_in_threadpool(lambda: walk_through(record, review(record, bot=judge)))

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


async def _guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    """Another site's page can reach a loopback port, by a form or by pointing its own name here. Refuse it."""
    host, length = request.headers.get("host", ""), request.headers.get("content-length", "0")
    limit = MAX_BYTES if request.url.path == "/api/review" else MAX_REQUEST
    if not _OWN_HOST.fullmatch(host) or request.headers.get("origin", f"http://{host}") != f"http://{host}":
        response = _refusal(403, "this table answers only its own page: open the address that it printed")
    elif "transfer-encoding" in request.headers or not re.fullmatch(r"[0-9]{1,18}", length):
        response = _refusal(411, "the request does not say how long it is: send Content-Length")
    elif int(length) > limit:
        response = _refusal(413, f"this is over the limit of {limit:,} bytes: check that it is the right file")
    else:
        response = await answer(request)
    response.headers.update(_HEADERS)
    return response


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"detail": message.encode(errors="replace").decode()}, status)


def serve(app: FastAPI, port: int, browser: bool) -> None:
    """Run until interrupted."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port} ({error.strerror}): choose another with --port") from None
    with listener:
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        print(f"The table is at {address} (Ctrl+C closes it)", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)).run([listener])
