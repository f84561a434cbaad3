"""Puts the page's styles, scripts and data together as one file: the live page, a report or a widget."""

import base64
import hashlib
import html
import json
from collections.abc import Iterable
from importlib.resources import files
from typing import Any, Literal

_SHARED = ("dom.js", "parts.js", "sprint.js", "review.js", "quality.js")
_VIEWS = ("waiting.js", "overview.js", "graph.js", "board.js", "task.js", "proof.js", "evidence.js", "past.js")
_PAGE = (*_SHARED, "source.js", "files.js", "pictures.js", "actions.js", *_VIEWS)
_PAGE_STYLES = ("base.css", "page.css", "files.css", "board.css", "task.css", "proof.css", "past.css")
# The editor puts scripts and styles of its own into a widget, so this policy cannot name those that may run.
_WIDGET_POLICY = "connect-src 'none'; img-src data:; object-src 'none'; base-uri 'none'; form-action 'none'"
_TEMPLATE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
<div id="gatewright"></div>
{data}<script>{script}</script>
</body>
</html>"""


def page(title: str, data: dict[str, Any] | None = None) -> str:
    """With `data`, by key, it is a report that may reach nothing. Without, it asks the dashboard."""
    style, script = _joined(_PAGE_STYLES), _script([*_PAGE, "app.js"])
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; base-uri 'none'; "
        "form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    ) + ("; connect-src 'self'" if data is None else "")
    as_text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    block = "" if data is None else f'<script type="application/json" id="data">{as_text}</script>\n'
    return _TEMPLATE.format(policy=policy, title=html.escape(title), style=style, data=block, script=script)


def widget(name: Literal["sprint", "quality"]) -> str:
    style, script = _joined(["base.css", "widget.css"]), _script([*_SHARED, "widget.js"], f'showWidget("{name}");\n')
    return _TEMPLATE.format(policy=_WIDGET_POLICY, title=f"Gatewright {name}", style=style, data="", script=script)


def _joined(names: Iterable[str]) -> str:
    return "\n".join((files(__package__) / "page" / name).read_text(encoding="utf-8") for name in names)


def _script(names: Iterable[str], start: str = "") -> str:
    """The files share one scope, which nothing outside can see."""
    return f'(() => {{\n"use strict";\n{_joined(names)}{start}}})();'


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
