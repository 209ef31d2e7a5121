"""Students' Markdown, maths, HTML and images as HTML that can run nothing and fetch nothing.

Whatever we make of their text goes through the sanitiser last. What it would drop unseen is first turned into text.
"""

import base64
import contextlib
import functools
import re
from collections.abc import Callable, Iterable
from html import escape, unescape
from pathlib import PurePosixPath
from typing import Any, Literal

from autograder.files.pictures import MEDIA_TYPES
from autograder.files.text import printable
from autograder.model.writing import PICTURE, Block

Picture = Callable[[str], bytes | None]
"""Gives a stored image by its name."""

MAX_RENDERED = 50_000
"""Characters in one cell. A longer one is shown as plain text."""

_HTML = """b blockquote br caption center code dd del div dl dt em font h1 h2 h3 h4 h5 h6 hr i img ins li mark ol p
    pre s small span strong sub sup table tbody td tfoot th thead tr u ul""".split()
_MATHML = """math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace msqrt
    mstyle msub msubsup msup mtable mtd mtext mtr munder munderover""".split()
_MATHML_ATTRIBUTES = """accent columnalign display displaystyle fence form largeop linethickness lspace mathvariant
    maxsize minsize movablelimits notation rspace scriptlevel stretchy width""".split()
_ATTRIBUTES = dict.fromkeys(_MATHML, set(_MATHML_ATTRIBUTES)) | {
    "img": {"src", "alt", "width"},
    "ol": {"start"},
    "span": {"title"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
# `a<b and c>d` is a tag to a browser, but no tag that anyone meant has an attribute without a value.
_TAG = re.compile(r"""</?(\w++)(?:\s++[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))*+\s*+/?>|<""")
_LINK = re.compile(r"""\b(?:src|href)\s*=\s*["']?([^"'\s>]*)""", re.IGNORECASE)
_SVG = re.compile(r"<svg\b(?:(?!<svg\b).)*?</svg>", re.DOTALL | re.IGNORECASE)
_STYLE = re.compile(r"<(style|script)\b(?:(?!<\1).)*?</\1>", re.DOTALL)
_BRACKETED = re.compile(r"(\\\\?)(?:\((?P<inline>.{1,2000}?)\1\)|\[(?P<display>.{1,2000}?)\1\])", re.DOTALL)
_RULE = re.compile(r"[ :|]*+-[- :|]*+")
_INLINE_MATHS = re.compile(r"\$(?=\S)[^$]*+(?<=\S)\$(?!\d)")
_OTTER_TAG = re.compile(r"<!-- *(?:BEGIN|END) QUESTION *-->")


def blocks_html(blocks: Iterable[Block], picture: Picture) -> str:
    parts = []
    for block in blocks:
        if block.kind == "text" or len(block.text) > MAX_RENDERED:
            body = f"<pre>{escape(printable(block.text))}</pre>"
        elif block.kind == "code":
            body = f"<pre>{highlighted(block.text)}</pre>"
        elif block.kind == "html":
            body = _sanitised(_tamed(_STYLE.sub("", printable(block.text))), picture)
        else:
            body = _sanitised(_rendered(block.text), picture) if PICTURE in block.text else markdown_html(block.text)
        parts.append(f'<div class="cell {"output" if block.is_output else block.kind}">{body}</div>')
    return "\n".join(parts)


@functools.lru_cache(maxsize=256)
def markdown_html(text: str) -> str:
    """Every notebook of a class holds the handout's cells, which are rendered once."""
    return _sanitised(_rendered(text), None)


def authors_html(text: str) -> str:
    """An author is trusted, so their links and their HTML stay."""
    return _parser("author").render(_whole_rows(text))


@functools.lru_cache(maxsize=256)
def comment_html(text: str) -> str:
    """Staff's words as typed, but for `code` and $maths$."""
    text = printable(text)
    return _sanitised(_parser("comment").renderInline(text), None) if {"$", "`"} & {*text} else escape(text)


@functools.lru_cache(maxsize=256)
def highlighted(code: str) -> str:
    import pygments
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    return pygments.highlight(printable(code), PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)).rstrip("\n")


def _rendered(text: str) -> str:
    return _parser().render(_whole_rows(_SVG.sub(_svg_image, _OTTER_TAG.sub("", printable(text)))))


def _whole_rows(text: str) -> str:
    """A table's row splits at every bar, even in maths, and loses the cells for which it has no column."""

    def without_bars(maths: re.Match[str]) -> str:
        return maths[0].replace("\\|", "\\Vert ").replace("|", "\\vert ")

    lines, columns = text.split("\n"), 0
    for number, line in enumerate(lines):
        if "|" in line and number and _RULE.fullmatch(line):
            columns = len(line.strip(" |").split("|"))
            lines[number - 1] = _INLINE_MATHS.sub(without_bars, lines[number - 1])
        elif columns := columns if line.strip() else 0:
            row = _INLINE_MATHS.sub(without_bars, line).strip().removeprefix("|").removesuffix("|")
            cells = re.split(r"(?<!\\)\|", row)
            if len(cells) > 1:
                lines[number] = "|".join(["", *cells[: columns - 1], "\\|".join(cells[columns - 1 :]), ""])
    return "\n".join(lines)


@functools.cache
def _parser(writer: Literal["student", "comment", "author"] = "student") -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    if writer == "comment":  # in which $5 and $10 are prices
        parser = MarkdownIt("zero").enable("backticks").use(dollarmath_plugin, allow_space=False, allow_digits=False)
    else:
        parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(amsmath_plugin)
        parser.use(dollarmath_plugin, double_inline=True, allow_labels=False, allow_digits=False)
        parser.inline.ruler.before("escape", "bracketed_maths", _bracketed_maths)
    rules: dict[str, Callable[[Any], str]] = {
        "math_inline": lambda token: _maths(token.content, "inline"),
        **dict.fromkeys(("math_inline_double", "math_block", "amsmath"), lambda token: _maths(token.content, "block")),
    }
    if writer == "author":
        parser.validateLink = lambda url: True  # type: ignore[method-assign]  # it would refuse an embedded SVG
        parser.options["highlight"] = lambda code, language, _: highlighted(code) if language == "python" else ""
    else:
        rules |= {
            **dict.fromkeys(("html_inline", "html_block"), lambda token: _tamed(token.content)),
            "image": lambda token: _image(token.attrs["src"], token.content),
            "link_open": lambda token: "" if token.markup == "autolink" else _link(token.attrs["href"]),
            "link_close": lambda token: "",
        }
    for name, rule in rules.items():
        parser.add_render_rule(name, lambda _, tokens, index, *__, rule=rule: rule(tokens[index]))
    return parser


def _bracketed_maths(state: Any, silent: bool) -> bool:
    if not (found := _BRACKETED.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("math_inline" if found["inline"] else "math_inline_double", "math", 0)
        token.content = found["inline"] or found["display"]
    state.pos = found.end()
    return True


def _maths(tex: str, display: str) -> str:
    """The TeX itself shows on hovering, and stands in for what cannot be typeset."""
    from latex2mathml.converter import convert

    # A macro can expand without end, and the converter knows `aligned` only as `align*`.
    if not re.search(r"\\(?:[egx]?def|(?:re|provide|new)+(?:command|environment)|Declare)", tex):
        plain = re.sub(r"\\(?:begin|end)\{equation\*?\}", "", re.sub(r"\{align(?:ed)?\}", "{align*}", tex))
        plain = re.sub(r"\\(arg|argmin|argmax|sign|tr)(?![A-Za-z])", r"\\operatorname{\1}", plain)
        plain = re.sub(r"\\(ln|log|exp|sin|cos|tanh?|det)\s+(?=\w|\\(?!left)[A-Za-z])", r"\\\1\\,", plain)  # or "ln4"
        plain = re.sub(r"(?<!\\)%", r"\\%", plain).replace("\\not=", "\\neq ")  # few mean 96% as a comment
        with contextlib.suppress(Exception):  # it raises whatever its parser runs into
            mathml = re.sub(r"<(?!/?m[a-z]+[ />])", "&lt;", convert(plain, display=display))
            return f'<span title="{escape(tex)}">{mathml.replace("<mi>&</mi>", "")}</span>'
    return f"<code>{escape(tex)}</code>"


def _tamed(html: str) -> str:
    def replacement(tag: re.Match[str]) -> str:
        name, link = (tag[1] or "").lower(), _LINK.search(tag[0])
        address = unescape(link[1]) if link else ""
        if name == "a":
            return _link(address) if address else ""
        if name == "img" and not _is_stored(address):
            return _image(address, "")
        return tag[0] if name in _HTML or name in _MATHML else escape(tag[0])

    return _TAG.sub(replacement, _SVG.sub(_svg_image, html))


def _svg_image(svg: re.Match[str]) -> str:
    """A browser runs and fetches nothing for an SVG that is an image."""
    code = svg[0] if "xmlns=" in svg[0] else f'<svg xmlns="http://www.w3.org/2000/svg"{svg[0][4:]}'
    return f'<img src="{data_address(code.encode(), ".svg")}">'


def _image(address: str, text: str) -> str:
    if _is_stored(address):
        return f'<img src="{escape(address)}" alt="{escape(text)}">'
    return f"<mark>[An image that is not in the submission: {escape(f'{text} {address[:200]}'.strip())}]</mark>"


def _link(address: str) -> str:
    return _image(address, "") if _is_stored(address) else f"<small>[{escape(address[:200])}]</small> "


def _is_stored(address: str) -> bool:
    return address.startswith((PICTURE, "data:image/"))


def _sanitised(html: str, picture: Picture | None) -> str:
    def embedded(found: re.Match[str]) -> str:
        content = picture(found[1]) if picture else None
        if content is None:
            return 'alt="[This image is shown in `autograder mark`.]"'
        return f'src="{data_address(content, PurePosixPath(found[1]).suffix)}"'

    return _cleaner().clean(re.sub(rf"""src *= *["']?{PICTURE}([0-9a-f]+\.\w+)["']?""", embedded, html))


@functools.cache
def _cleaner() -> Any:
    import nh3

    def checked(tag: str, name: str, value: str) -> str | None:
        return value if name != "src" or value.startswith("data:image/") else None

    return nh3.Cleaner({*_HTML, *_MATHML}, attributes=_ATTRIBUTES, attribute_filter=checked, url_schemes={"data"})


def data_address(content: bytes, suffix: str) -> str:
    return f"data:{MEDIA_TYPES.get(suffix, 'image/png')};base64,{base64.b64encode(content).decode()}"
