"""Each page as one document, with the only style and script that the browser may run inside it."""

import base64
import hashlib
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import HTMLResponse

from calibrate.labelling.session import Session

Page = Callable[[Request], HTMLResponse]

_SHARED_SCRIPTS = ("dom.js", "frame.js", "texts.js", "evidence.js", "structure.js")
_LABELLING_SCRIPTS = ("label.js", "reasons.js", "rows.js", "editor.js", "fit.js", "check.js", "main.js")


def labelling_page(session: Session | None) -> Page:
    # The browser keeps unsent text by origin, and another set or voter may be served on this port next.
    owner = _digest(ascii((str(session.file.path.resolve()), session.labeller.voter))) if session else ""
    values = {"{has-set}": str(session is not None).lower(), "{owner}": owner}
    return _page("page.html", _LABELLING_SCRIPTS, values)


def review_page() -> Page:
    return _page("review.html", ["review.js"], {})


def _page(name: str, scripts: Sequence[str], values: Mapping[str, str]) -> Page:
    style, script = _static("page.css"), "\n".join(map(_static, (*_SHARED_SCRIPTS, *scripts)))
    parts = {"<!-- head -->": _static("head.html"), "<!-- texts -->": _static("texts.html")}
    html = _static(name)
    for mark, text in {**parts, **values, "/* style */": style, "/* script */": script}.items():
        html = html.replace(mark, text)
    policy = (
        f"default-src 'none'; script-src '{_digest(script)}'; style-src '{_digest(style)}'; img-src data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    return lambda _: HTMLResponse(html, headers={"Content-Security-Policy": policy})


def _static(name: str) -> str:
    return (files(__package__) / "static" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
