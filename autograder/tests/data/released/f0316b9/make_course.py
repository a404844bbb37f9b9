"""Makes course.tar.gz. Run it with release f0316b9's `autograder` and its tests on PYTHONPATH."""

import tarfile
import tempfile
import time
from pathlib import Path

from nbgrader.api import Gradebook

from holy_queens.grader.commands.publish import publish_again
from holy_queens.grader.course.rubric import save_item
from holy_queens.grader.desk.deciding import Form, as_seen, decide
from holy_queens.grader.desk.queue import Queue
from holy_queens.grader.gradebook.journal import Journal
from marking_desk import ESSAY, essay_course, hand_in
from support import REFERENCE, answer, command, course_in, grade, regrade, write

STUDENTS = "items typed tests formgrader reworded overruled changed full appealed blank pending unseen"


def at_the_desk(course, student, question, **form):
    """After the desk has caught up with all that came before."""
    published = publish_again(course, None)
    queue = Queue(published, Journal(course), question)
    seen = as_seen(queue, published.roll.results[student])
    decide(queue, Form([seen], **form), "sample_marker")
    time.sleep(0.05)


def in_formgrader(course, student, cell, comment=None, **values):
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        for name, value in values.items():
            setattr(book.find_grade(cell, "essay", "essay", student), name, value)
        if comment:
            book.find_comment(cell, "essay", "essay", student).manual_comment = comment
        book.db.commit()
    time.sleep(0.05)


with tempfile.TemporaryDirectory() as folder:
    command("init", root := Path(folder, "course"))
    queens = course_in(root)
    grade(queens, write(Path(folder, "class"), {"right.py": REFERENCE, "walls.py": answer("a07")}))
    save_item(queens, "propagate", None, "Clear code", 2.0, set())
    at_the_desk(queens, "walls", "propagate", items=[1], comment="Mind the walls")
    publish_again(queens, None)

    essay = essay_course(root, (root / "nbgrader_config.py").read_text())
    for student in STUDENTS.split():
        why = "YOUR ANSWER HERE" if student == "blank" else f"It halves, says {student}."
        hand_in(essay, student, why=why)
        day = 3 if student in ("full", "tests") else 1
        write(essay.submitted(student).with_name("timestamp.txt"), f"2026-03-0{day} 10:00:00 UTC")
    write(essay.submitted("pdf"), "%PDF")
    regrade(essay, *ESSAY, "--due", "2026-03-01 23:59 UTC", "--late-penalty", 25, "--extend", "tests=2026-03-04")
    for question, words, points in (("why", "No count of steps", -1.0), ("why", "Vague", -0.5), ("double", "Untidy", -0.5)):
        save_item(essay, question, None, words, points, set())
    write(essay.rubric_file, "# Agreed with the assistants.\n" + essay.rubric_file.read_text())

    at_the_desk(essay, "items", "why", items=[1, 2], comment="See the notes")
    at_the_desk(essay, "typed", "why", score="1")
    at_the_desk(essay, "typed", "why", items=[1], score="3.5", comment="Better than it looks")
    at_the_desk(essay, "tests", "double", items=[1], comment="It works")
    at_the_desk(essay, "pdf", "all", score="2.5", comment="Marked from the PDF")
    at_the_desk(essay, "reworded", "why", items=[1], comment="Nearly their")
    at_the_desk(essay, "changed", "why", items=[2])
    at_the_desk(essay, "full", "why")
    at_the_desk(essay, "blank", "why", comment="Nothing here")
    publish_again(essay, None)
    in_formgrader(essay, "reworded", "why", "No count of steps (−1)\nNearly there")
    in_formgrader(essay, "formgrader", "why", "Well put", manual_score=2, extra_credit=1)
    in_formgrader(essay, "formgrader", "double", "Short")
    in_formgrader(essay, "formgrader", "double_test", manual_score=1)
    in_formgrader(essay, "appealed", "why", "Too brief", manual_score=1)
    publish_again(essay, None)
    rows = "overruled,double,0,Copied\noverruled,double,0.5,Mostly copied\nappealed,why,4,Appeal upheld\n"
    write(essay.input("adjustments") / "appeals.csv", "student,question,score,reason\n" + rows)
    time.sleep(0.05)
    at_the_desk(essay, "overruled", "double", score="1.5", comment="Not copied")
    hand_in(essay, "changed", why="Another go.")
    print(regrade(essay, *ESSAY))

    # The desk was killed before the sheets had these two.
    at_the_desk(essay, "pending", "why", items=[1])
    in_formgrader(essay, "unseen", "why", manual_score=2.5)
    with tarfile.open(Path(__file__).with_name("course.tar.gz"), "w:gz") as archive:
        archive.add(root, "course")
