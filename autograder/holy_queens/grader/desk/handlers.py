"""The desk's addresses. Jupyter's handler checks the token, and refuses forged requests."""

import asyncio
import getpass
import secrets
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any, Literal
from urllib.parse import urlencode

import msgspec
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import JupyterHandler
from tornado import web

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.parts import parts_of
from holy_queens.grader.course.rubric import read_rubrics, rubric_for, save_item, save_start
from holy_queens.grader.errors import Refusal
from holy_queens.grader.numbers import read_number
from holy_queens.grader.publishing.publish import Published
from holy_queens.grader.report.pages import class_page
from holy_queens.grader.report.student import feedback_for
from holy_queens.grader.results import WHOLE_FILE, Result
from holy_queens.grader.store.course_db import open_store

from . import views
from .deciding import Form, Overtaken, decide
from .earlier import listed
from .follower import Follower
from .queue import Current, Opened, Queue

HOME = "holy-queens"


class Desk:
    """The desk's state for one course."""

    def __init__(self, open_course: Callable[[str], Course], names: list[str]) -> None:
        self.open_course, self.names = open_course, names
        self.followers: dict[str, Follower] = {}
        # By assignment and part, the answers that markers have opened, each by its student.
        self.opened = defaultdict[tuple[str, str], dict[str, Opened]](dict)

    async def follower(self, name: str) -> Follower:
        if name not in self.followers:
            self.followers[name] = Follower(lambda: self.open_course(name))
        follower = self.followers[name]
        if not follower.has_tried.is_set():
            await asyncio.to_thread(follower.has_tried.wait)
        return follower

    def stop(self) -> None:
        for follower in self.followers.values():
            follower.stop()


class Page(JupyterHandler):
    auth_resource = "contents"

    def initialize(self, desk: Desk) -> None:
        self.desk, self.nonce = desk, secrets.token_hex(16)
        self.assignment = self.get_argument("assignment", "")

    def address(self, page: str = "", **query: str) -> str:
        """Gives a page's address, relative to this page so that it holds behind any proxy."""
        query = {"assignment": self.assignment} | query if page and page != "scores.csv" else query
        return f"./{page}?{urlencode(query)}".rstrip("?")

    def write_error(self, status_code: int, **details: Any) -> None:
        web.RequestHandler.write_error(self, status_code)  # Jupyter's needs its own templates

    def common(self) -> dict[str, Any]:
        follower = self.desk.followers.get(self.assignment)
        return {
            "address": self.address,
            "nonce": self.nonce,
            "xsrf": self.xsrf_token.decode(),
            "assignment": self.assignment,
            "behind": follower.trouble if follower else "",
        }

    def show(self, template: str, **values: Any) -> None:
        self.finish(views.templates().get_template(template).render(self.common() | values))

    async def published(self) -> Published:
        follower = await self.desk.follower(self.assignment)
        if not follower.published:
            raise Refusal(follower.trouble)
        return follower.published

    async def queue(self) -> Queue:
        published = await self.published()
        name = self.get_argument("question", strip=False)
        if name not in (WHOLE_FILE, *parts_of(published.master)):
            raise Refusal(f"{self.assignment} has no question {name}.")
        return Queue(Current(published), name)

    @web.authenticated
    @authorized
    async def get(self) -> None:
        self.set_header("Cache-Control", "no-store")
        try:
            await self.read()
        except Refusal as refusal:
            self.set_status(409)
            self.show("trouble.html", text=str(refusal))

    @web.authenticated
    @authorized
    async def post(self) -> None:
        try:
            reply = await self.change()
        except (Refusal, OSError, msgspec.MsgspecError) as error:
            self.set_status(409)
            reply = {"error": str(error)}
            if isinstance(error, Overtaken):
                reply |= {"shown": error.now, "rubric": error.rubric}
        self.finish(msgspec.to_builtins(reply))

    async def read(self) -> None:
        raise web.HTTPError(405)

    async def change(self) -> dict[str, Any]:
        raise web.HTTPError(405)


class CoursePage(Page):
    async def read(self) -> None:
        followers = {name: await self.desk.follower(name) for name in self.desk.names}
        graded = {name: f.published for name, f in followers.items() if f.published}
        if self.request.path.endswith(".csv"):
            self.set_header("Content-Type", "text/csv; charset=utf-8")
            self.finish(views.scores_csv(graded))
            return
        waiting = {
            name: sum(len(queue.waiting()) for queue in Current(published).queues())
            for name, published in graded.items()
        }
        table = views.scores_table(graded)
        self.show("course.html", followers=followers, waiting=waiting, table=table)


class AssignmentPage(Page):
    async def read(self) -> None:
        published = await self.published()
        course, master, roll, graded, _ = published
        if len(found := roll.find(self.get_argument("find", ""))) == 1:
            self.redirect(self.address("student", student=found[0]))
            return

        def address_of(result: Result) -> str:
            return self.address("student", student=result.student_id)

        template = views.templates().get_template("assignment.html")
        queues = Current(published).queues()
        own = {"template": template, "address_of": address_of, "queues": queues}
        self.finish(class_page(graded, master, course, **self.common(), **own))


class StudentPage(Page):
    async def read(self) -> None:
        current = Current(await self.published())
        student = self.get_argument("student", strip=False)
        if student not in current.results:
            raise Refusal(f"{self.assignment} has no such student.")
        decisions = current.decisions_on([student])[student]
        result = current.score(student, decisions).result
        if self.request.path.endswith("feedback") and result.has_page:
            self.finish(feedback_for(result, current.master, current.course).page())
            return
        self.show(
            "appeal.html",
            result=result,
            holder=current.results[result.shares or student],
            master=current.master,
            queues=[(queue, listed(queue, student, decisions)) for queue in current.queues()],
        )


class QuestionPage(Page):
    async def read(self) -> None:
        queue, student = await self.queue(), self.get_argument("student", "", strip=False)
        opened, tab = self.desk.opened[self.assignment, queue.name], self.get_argument("tab", "")
        if all(result.student_id != student for result in queue.results):
            tab, after = tab or secrets.token_hex(4), self.get_argument("after", "", strip=False)
            if result := queue.next_after(after, tab, opened):
                student = result.student_id
                self.redirect(
                    self.address("question", question=queue.name, student=student, tab=tab)
                )
            else:
                self.show("done.html", name=queue.name, queues=queue.current.queues())
            return
        view, waiting = views.answer_view(queue, student), queue.waiting()
        for other in (view["result"], *view["same"]):
            opened[other.student_id] = Opened(tab, time.time())
        self.show("question.html", **view, name=queue.name, tab=tab, waiting=len(waiting))

    async def change(self) -> dict[str, Any]:
        queue, form = await self.queue(), msgspec.json.decode(self.request.body, type=Form)
        user = self.current_user.username
        is_made_up = len(user) == 32  # by Jupyter, for whoever has the token
        await asyncio.to_thread(decide, queue, form, getpass.getuser() if is_made_up else user)
        return {}


class RubricChange(msgspec.Struct):
    """An item, new or changed, or else what marks start from."""

    words: str = ""
    points: str = ""  # as typed
    id: int | None = None
    start: Literal["", "full", "zero"] = ""


class RubricPage(Page):
    async def change(self) -> dict[str, Any]:
        queue, new = await self.queue(), msgspec.json.decode(self.request.body, type=RubricChange)
        points = read_number(new.points or "0", "." if "." in new.points else ",")
        course, words, number = queue.current.course, " ".join(new.words.split()), new.id
        if not queue.part or abs(points) > queue.part.points:
            raise Refusal("An item cannot give or take more than the question's points.")
        if new.start:
            save_start(course, queue.part, new.start)
        elif not words:
            raise Refusal("An item needs words, which the student sees.")
        else:
            with open_store(course) as store:
                marks = [d.mark for d in store.decisions() if d.mark and queue.is_about(d)]
            given = {item for mark in marks for item in mark.items}
            number = save_item(course, queue.part, new.id, words, points, given)
        return {"id": number, "rubric": rubric_for(read_rubrics(course), queue.cells)}


PAGES: dict[str, type[Page]] = {
    "": CoursePage,
    r"scores\.csv": CoursePage,
    "assignment": AssignmentPage,
    "student": StudentPage,
    "feedback": StudentPage,
    "question": QuestionPage,
    "rubric": RubricPage,
}


def routes(desk: Desk, base: str) -> list[Any]:
    """Tornado's rules for all of the desk's addresses, each of which starts with `base`."""
    pages = [(f"{base}{HOME}/{page}", handler, {"desk": desk}) for page, handler in PAGES.items()]
    return [*pages, (f"{base}{HOME}", web.RedirectHandler, {"url": f"{HOME}/", "permanent": False})]
