"""A check as HTML below a notebook's cell. Styles are inline, and suit both light and dark themes."""

import re
from html import escape

from autograder.files.text import printable
from autograder.reports.check import ADVICE, Check, origin, points, state
from autograder.reports.growth import growth_svg

_GREEN, _RED, _AMBER, _GREY = "#2da44e", "#e5484d", "#bf8700", "#848d97"
_COLOURS = {"passed": _GREEN, "failed": _RED, "partial": _AMBER}
_ADVICE = "font-weight:600;white-space:pre-wrap"
_CODE = "margin:0;padding:0;background:none;white-space:pre-wrap;font-family:monospace"


def check_html(report: Check) -> str:
    questions = report.result.questions
    styles = {q.id: f"color:{_COLOURS.get(state(q), _GREY)};font-weight:600" for q in questions}
    overview = [
        _text(state(q), styles[q.id]) + _text(q.id, _CODE) + _text(f"{points(q)}  {origin(q)}".strip())
        for q in questions
    ]
    parts = [_grid("max-content max-content max-content", overview)]
    parts += [_text(note, f"color:{_AMBER}") for note in report.notes()]
    focus = report.focus
    if focus:
        question = focus[0]
        for case, details in report.explained():
            rows = [
                _text(label, f"color:{_GREY}") + _text(text, _ADVICE if label in ADVICE else _CODE)
                for label, text in details
            ]
            heading = _text(f"{question.id}: {case.title}", "font-weight:600")
            message = _text(case.failure.message if case.failure else "", "white-space:pre-wrap")
            parts += [heading + message, _grid("max-content 1fr", rows)]
        tests = [
            _text(verdict, f"color:{_COLOURS.get(verdict, _GREY)}") + _text(earned) + _text(title)
            for verdict, title, earned in report.tests()
        ]
        parts.append(_grid("max-content max-content 1fr", tests))
    plots = [growth_svg(case.growth, case.is_right) for q in questions for case in q.cases if case.growth]
    parts.append(f"<div>{''.join(plots)}</div>" if plots else "")
    parts.append(_text(report.summary(), f"color:{_GREY}"))
    parts += map(_text, report.packed_answers())
    parts += [_text(warning, f"color:{_AMBER};font-weight:600") for warning in report.warnings]
    parts.append(_text(report.receipt(), "font-weight:600") if report.packed else "")
    edge = _RED if focus else _GREEN if report.result.passed else _GREY
    # The classes keep MathJax away from any $ in the student's text.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:4px solid {edge};padding:4px 12px;'
        f'display:grid;gap:8px;line-height:1.4">{"".join(f"<div>{part}</div>" for part in parts if part)}</div>'
    )


def _text(text: str, style: str = "") -> str:
    html = escape(printable(text))
    if style != _CODE:
        html = re.sub(r"`([^`\n]+)`", r"<code>\1</code>", html)
    return f'<div style="{style}">{html}</div>'


def _grid(columns: str, rows: list[str]) -> str:
    style = f"display:grid;grid-template-columns:{columns};gap:2px 16px;align-items:baseline"
    return f'<div style="{style}">{"".join(rows)}</div>' if rows else ""
