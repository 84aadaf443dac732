"""Serving the page on the loopback address until Ctrl+C."""

import base64
import hashlib
import secrets
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Route

from calibrate.errors import InputError
from calibrate.labelling.session import Session
from calibrate.web import checks
from calibrate.web.calls import Guard, endpoint
from calibrate.web.fitting import Fitter
from calibrate.web.rows import row_calls

_SCRIPTS = (
    "dom.js",
    "texts.js",
    "evidence.js",
    "label.js",
    "reasons.js",
    "rows.js",
    "editor.js",
    "fit.js",
    "check.js",
    "main.js",
)


def build_app(session: Session | None, *, token: str, port: int) -> Starlette:
    """With no session, the page has only its view for checking a response."""
    calls = {"scorers": checks.scorers, "check": checks.check}
    pages = [Route("/", _page(session))]
    if session:
        fitter = Fitter(session)
        calls |= row_calls(session) | {"fit": fitter.fit, "last_fit": fitter.last_fit}
        pages.append(Route("/report", fitter.report))
    routes = [Route(f"/api/{name}", endpoint(call), methods=["POST"]) for name, call in calls.items()]
    return Starlette(
        routes=[*pages, *routes],
        middleware=[Middleware(Guard, token=token, port=port)],
    )


def _page(session: Session | None) -> Callable[[Request], HTMLResponse]:
    """One document with its style and script inside, which are the only ones that the browser may run."""
    static = files(__package__) / "static"
    style = (static / "page.css").read_text(encoding="utf-8")
    script = "\n".join((static / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    html = (static / "page.html").read_text(encoding="utf-8")
    # The browser keeps unsent text by origin, and another set or voter may be served on this port next.
    owner = _digest(ascii((str(session.file.path.resolve()), session.labeller.voter))) if session else ""
    html = html.replace("{has-set}", str(session is not None).lower()).replace("{owner}", owner)
    html = html.replace("/* style */", style).replace("/* script */", script)
    policy = (
        f"default-src 'none'; script-src '{_digest(script)}'; style-src '{_digest(style)}'; img-src data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    return lambda _: HTMLResponse(html, headers={"Content-Security-Policy": policy})


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def serve(session: Session | None, *, port: int, open_browser: bool, announce: Callable[[str], None]) -> None:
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
            build_app(session, token=token, port=port),
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=3,
        )
        announce(link)
        if open_browser and sys.stdout.isatty():
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        uvicorn.Server(config).run(sockets=[listener])
