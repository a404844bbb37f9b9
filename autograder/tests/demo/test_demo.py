"""The demo has something to show for each command that it suggests."""

import json

import pytest

from browsing import expect
from marking_desk import desk_of
from plain import plain_course
from support import cell_named, command, edit_master, scores, write


@pytest.mark.slow
def test_check_and_the_desk_have_work_and_a_second_demo_keeps_an_edit(tmp_path, page):
    said = command("demo", tmp_path / "demo")
    assert "12 graded" in said and "11 graded, 1 missing" in said and "Take note" not in said
    lab = plain_course(tmp_path / "demo", "lab1")
    found = command("check", "--course", lab.root, "--assignment", "lab1")
    assert "Catches 2 students with full marks" in found and "To fix" not in found
    with desk_of(lab) as desk:
        page.goto(desk.address("question", question="plot"))
        expect(page.locator("img[src^='data:image/png']")).to_have_count(2)

    def add_a_test(master):
        cell_named(master, "median_test")["source"] += ["\nassert median([2, 8, 6]) == 6"]

    assert scores(lab)["sample_04_jumps_walls"] == "6"
    edit_master(lab, add_a_test)
    command("demo", lab.root)
    assert scores(lab)["sample_04_jumps_walls"] == "3"


def test_the_demo_keeps_out_of_a_course_without_holy_queens(tmp_path):
    write(tmp_path / "source/ps1/ps1.ipynb", json.dumps({"cells": []}))
    assert "a course of your own" in command("demo", tmp_path, exit_code=1)
    assert [path.name for path in tmp_path.iterdir()] == ["source"]
