"""docs/bank.md agrees with each assignment's settings."""

import re

import pytest
from support import BANK

PAGE = (BANK.root / "docs/bank.md").read_text(encoding="utf-8")


def test_the_page_links_to_every_handout_once():
    assert sorted(re.findall(r"\[`(\w+)`\]\(\.\./assignments/\1/handout\.md\)", PAGE)) == BANK.slugs


@pytest.mark.parametrize("slug", BANK.slugs)
def test_the_page_lists_every_question_with_its_points(slug):
    settings = BANK.master(slug).settings
    rows = "\n".join(re.findall(rf"^\| `{slug}` \|(.*)", PAGE, re.MULTILINE))
    listed = sorted((name, float(points)) for name, points in re.findall(r"`(\w+)` (\d[\d.]*)", rows))
    assert listed == sorted((settings.points | settings.written).items())
    assert sum(points for _, points in listed) == 100
