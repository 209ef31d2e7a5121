"""Each page's example is an assignment: the fences that begin with a file's name."""

import re
import tomllib

import pytest
from authoring_support import course_of, needs_torch
from support import ROOT

from autograder.authoring.verify import verify
from autograder.export.build import build

PAGES = ["functions", "state", "randomness", "variables", "measures", "vectorisation", "projects"]


def example(page):
    text = (ROOT / f"docs/authoring/{page}.md").read_text()
    return dict(re.findall(r"^```\w+\n# (\w+\.\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL))


@pytest.mark.parametrize("page", [*PAGES, pytest.param("pytorch", marks=needs_torch)])
def test_the_example_builds_and_verifies(page, tmp_path):
    files = example(page)
    master = course_of(tmp_path, files, tomllib.loads(files.get("assignment.toml", "")).get("modules", ()))
    build(master, tmp_path / "dist")
    report = verify(master)
    assert not report.findings, str(report)


def test_every_link_in_the_docs_leads_somewhere():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/**/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else []
            slugs = {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
            assert not anchor or anchor in slugs, f"{page.name}: {path}#{anchor}"
