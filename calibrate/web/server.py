"""Serving the page on the loopback address until Ctrl+C."""

import secrets
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.routing import Route

from calibrate.errors import InputError
from calibrate.labelling.session import Session
from calibrate.web import checks
from calibrate.web.calls import Call, Guard, endpoint
from calibrate.web.document import labelling_page, review_page
from calibrate.web.fitting import Fitter
from calibrate.web.rows import row_calls

if TYPE_CHECKING:
    from calibrate.reviewing.sitting import Sitting

Announce = Callable[[str], None]


def build_app(session: Session | None, *, token: str, port: int) -> Starlette:
    """With no session, the page has only its view for checking a response."""
    calls = {"scorers": checks.scorers, "check": checks.check}
    pages = [Route("/", labelling_page(session))]
    if session:
        fitter = Fitter(session)
        calls |= row_calls(session) | {"fit": fitter.fit, "last_fit": fitter.last_fit}
        pages.append(Route("/report", fitter.report))
    return _app(pages, calls, token, port)


def _app(pages: list[Route], calls: Mapping[str, Call], token: str, port: int) -> Starlette:
    routes = [Route(f"/api/{name}", endpoint(call), methods=["POST"]) for name, call in calls.items()]
    return Starlette(routes=[*pages, *routes], middleware=[Middleware(Guard, token=token, port=port)])


def serve(session: Session | None, *, port: int, open_browser: bool, announce: Announce) -> None:
    _serve(lambda token, port, _: build_app(session, token=token, port=port), port, open_browser, announce)


def serve_review(sitting: "Sitting", *, port: int, open_browser: bool, announce: Announce) -> None:
    """Its server has no call that lists rows, fits or scores. The page can end it."""
    from calibrate.web.review import review_calls

    def build(token: str, port: int, stop: Callable[[], None]) -> Starlette:
        return _app([Route("/", review_page())], review_calls(sitting, stop), token, port)

    _serve(build, port, open_browser, announce)


def _serve(
    build: Callable[[str, int, Callable[[], None]], Starlette],
    port: int,
    open_browser: bool,
    announce: Announce,
) -> None:
    """``build`` gets the token, the port that was bound, and a function that stops the server."""

    def stop() -> None:
        server.should_exit = True

    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(
            f"port {port} cannot be used: {error.strerror}.\nGive another, or leave --port out."
        ) from None
    with listener, suppress(KeyboardInterrupt):
        # Without this, a reply's body waits up to 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
        link = f"http://127.0.0.1:{port}/?token={token}"
        config = uvicorn.Config(
            build(token, port, stop),
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=3,
        )
        server = uvicorn.Server(config)
        announce(link)
        if open_browser and sys.stdout.isatty():
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        server.run(sockets=[listener])
