"""Every link in the manual leads to a file, and to a heading, that is there."""

import re

import pytest

from support import REPOSITORY

ROOT = REPOSITORY.root
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def prose_of(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))


def anchors_in(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_in(page):
    """Gives each link within the project, as its file and its anchor."""
    for link in re.findall(r"\]\(([^)]+)\)", prose_of(page)):
        if not link.startswith("https://"):
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    broken = [
        (path, anchor)
        for path, anchor in links_in(page)
        if not path.exists() or (anchor and anchor not in anchors_in(path))
    ]
    assert broken == []


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert {*ROOT.glob("docs/*.md")} <= {path for path, _ in links_in(ROOT / "README.md")}
    assert {*ROOT.glob("docs/images/*")} <= {path for page in PAGES for path, _ in links_in(page)}
