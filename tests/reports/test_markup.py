import html
import random
import re
from html.parser import HTMLParser

import pytest
from support import ROOT

from autograder.model.writing import Block
from autograder.reports.markup import blocks_html, comment_html, markdown_html


def shown(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", re.sub(r'"[^"<>]*"(?=[ >])', "", markup))).strip()


@pytest.mark.parametrize(
    "text", ["if a<b and c>d then", "a List<int> here", "<script>x</script>", "<!-- all of it", "<style>"]
)
def test_what_a_browser_would_swallow_is_shown(text):
    assert shown(markdown_html(text)) == text


@pytest.mark.parametrize(
    "text",
    [
        r"$\frac a b$",
        r"so $$\frac a b$$ too",
        r"\(\frac a b\)",
        r"\\[\frac a b\\]",
        "\\begin{align}\nx &= \\frac a b\n\\end{align}",
    ],
)
def test_maths_is_typeset_in_every_usual_delimiter(text):
    assert "<mfrac>" in markdown_html(text) and "&" not in shown(markdown_html(text))


@pytest.mark.parametrize("tex", [r"\frac{", r"x^", r"\def\a{\a\a}\a"])
def test_maths_that_cannot_be_typeset_is_shown_as_typed(tex):
    assert shown(markdown_html(f"${tex}$")) == tex


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("$a = 96.8% > 96.4%$", "a=96.8%>96.4%"),
        ("from $70,000 and only $2,600", "from $70,000 and only $2,600"),
        ("| a | b |\n|---|---|\n| $P(y|x)$ | two | three |", "P(y|x)\ntwo | three"),
        ("$|w|$ | b\n--|--\n$5 | $6", "|w|\nb"),
    ],
)
def test_percentages_prices_and_bars_lose_nothing(text, kept):
    assert kept in shown(markdown_html(text))


def test_every_formula_of_the_bank_is_typeset():
    for path in [*ROOT.glob("assignments/*/handout.md"), *ROOT.glob("reference/*/rubric.toml")]:
        prose = re.sub(r"(?s)```.*?```", "", path.read_text())
        assert not re.findall(r"\\[A-Za-z]+", re.sub(r'title="[^"]*"', "", markdown_html(prose))), path


def test_a_comment_is_as_typed_but_for_code_and_maths():
    assert shown(comment_html("- x*y*z <b>, from $5 to $10")) == "- x*y*z <b>, from $5 to $10"
    assert "<code>f</code>" in comment_html("`f`") and "<msup>" in comment_html("Use $x^2$.")


def test_no_mix_of_markup_keeps_a_script_or_an_address():
    pieces = [
        "<",
        ">",
        '"',
        "'",
        "$",
        "`",
        "\n\n",
        "<img src=",
        "<a href=",
        "<svg ",
        "</svg>",
        "<math>",
        "<mtext>",
        "<table>",
    ]
    pieces += [
        "onerror=x ",
        "//host/x",
        "javascript:x",
        "![](",
        ")",
        r"\text{",
        r"\href{",
        "}",
        "<style>",
        "<!--",
        "-->",
    ]
    chance = random.Random(0)
    for _ in range(1000):
        block = Block(chance.choice(["markdown", "html"]), "".join(chance.choices(pieces, k=12)))
        for tag, attributes in _Tags.of(blocks_html([block], {}.get)):
            assert tag not in ("script", "style", "svg", "a", "iframe", "link")
            assert all(not name.startswith("on") and name not in ("href", "style") for name in attributes)
            assert attributes.get("src", "data:image/").startswith("data:image/")


@pytest.mark.parametrize("run", ["<", "<a ", "[", "![a](", "$", "$$\n", "\\(", "<svg>", "*a ", "> ", "{", "<b>", "|-"])
def test_long_runs_end(run):
    for text in (run * (45_000 // len(run)), f"${run * 5000}$"):
        assert blocks_html([Block("markdown", text)], {}.get).startswith("<div")


class _Tags(HTMLParser):
    @classmethod
    def of(cls, markup):
        parser = cls()
        parser.found = []
        parser.feed(markup)
        return parser.found

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))
