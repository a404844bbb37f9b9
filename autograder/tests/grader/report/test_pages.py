"""The pages, JupyterLab and formgrader in a real browser."""

import pytest

from browsing import expect, jupyter_lab
from support import REFERENCE, answer, grade, handed_in, scores, starting, write

MARKUP = "<img src=x onerror=document.title=1>"


@pytest.mark.parametrize("width", [1280, 360])
def test_the_pages_work_offline_and_keep_markup_as_text(course, tmp_path, page, width):
    hostile = starting(
        "search", f"print({MARKUP!r})\nraise ValueError({MARKUP + '</pre><b id=x>'!r})"
    )
    files = {
        f"{MARKUP}_1_assignsubmission_file/{MARKUP}.py": hostile,
        "Sample Two_2_assignsubmission_file/x.py": REFERENCE,
        "Sample Three_3_assignsubmission_file/x.py": answer("a07"),
        f"Sample Four_4_assignsubmission_file/{MARKUP}.pdf": "%PDF",
        f"{MARKUP}.txt": "",
    }
    grade(course, write(tmp_path / "d.zip", files))
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.context.set_offline(True)
    page.set_viewport_size({"width": width, "height": 800})

    def look():
        assert MARKUP in page.inner_text("main")
        assert page.locator("img, #x").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    page.goto((course.root / "report.html").as_uri())
    look()
    assert page.locator("h2").first.inner_text() == "Needs a person"
    for order in (["35", "45", "50", ""], ["50", "45", "35", ""]):
        page.get_by_role("button", name="Score").click()
        assert page.locator("#students tbody td:nth-child(3)").all_inner_texts() == order
    page.get_by_label("Search").fill("onerror")
    expect(page.locator("#students tbody tr:visible")).to_have_count(2)
    page.locator("#students").get_by_role("link", name=MARKUP).click()
    look()
    page.go_back()
    expect(page.locator("#students tbody tr:visible")).to_have_count(2)
    expect(page.locator("th[aria-sort=descending]")).to_have_text("Score")
    page.goto(course.feedback("3").as_uri())
    expect(page.get_by_role("img", name="Framed: row 0, column 2")).to_have_count(2)
    page.goto(course.feedback("4").as_uri())
    look()
    assert all(url.startswith("file:") and url.endswith(".html") for url in requests)


def test_a_score_and_comment_from_formgrader_survive_the_next_run(course, tmp_path, page):
    grade(course, sample := write(tmp_path / "sample.ipynb", handed_in(answer("a01"))))
    with jupyter_lab(course.root) as address:
        page.goto(address("lab"))  # which logs in
        page.goto(address("formgrader/gradebook/holy_queens/holy_queens"))
        link = page.get_by_role("link", name="Submission #1").get_attribute("href")
        page.goto(address(link.lstrip("/").split("?")[0]))
        expect(page.locator("#search_six")).to_have_attribute("placeholder", "3")
        page.wait_for_load_state("networkidle")
        entries = [("#search_backtracks", "5"), ("#search_backtracks", ""), ("#search_six", "2")]
        for field, value in (*entries, ("#search_six", "4"), ("#answer-comment", "A good start")):
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.fill(field, value)
                page.locator(field).blur()
        api = "formgrader/api/submitted_notebooks/holy_queens/holy_queens"
        assert [entry["score"] for entry in page.request.get(address(api)).json()] == [36]
    grade(course, sample)
    assert scores(course) == {"sample": "36"}  # of the 35, that cell held 3 as credit
    assert "A good start" in course.feedback("sample").read_text()
