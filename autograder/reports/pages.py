"""HTML. Every value is escaped, and each page's policy forbids whatever it did not bring with it."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.files.text import printable
from autograder.model.results import listed
from autograder.reports import markup
from autograder.reports.growth import growth_svg
from autograder.reports.sums import outcomes, parts_of, short, signed

if TYPE_CHECKING:
    import jinja2

TEMPLATES = Path(__file__).parent / "templates"


def template(name: str) -> "jinja2.Template":
    return environment().get_template(name)


@functools.cache
def environment(*folders: Path) -> "jinja2.Environment":
    """For these templates and those in other `folders`."""
    import jinja2
    from markupsafe import Markup

    def harmless(value: object) -> object:
        return printable(value) if type(value) is str else value

    found = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        auto_reload=False,
        finalize=harmless,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    found.filters["points"] = short
    found.filters["signed"] = signed
    found.filters["plot"] = lambda case: Markup(growth_svg(case.growth, case.is_right))
    found.filters["outcomes"] = outcomes
    found.filters["listed"] = listed
    found.filters["comment"] = lambda text: Markup(markup.comment_html(text))
    found.filters["markdown"] = lambda text: Markup(markup.markdown_html(text))
    found.filters["blocks"] = lambda blocks, picture: Markup(markup.blocks_html(blocks, picture))
    found.globals["parts_of"] = parts_of
    found.globals["style"] = Markup(asset("page.css"))
    return found


def asset(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")
