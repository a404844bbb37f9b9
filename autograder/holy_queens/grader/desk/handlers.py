"""The desk's addresses. Jupyter's handler checks the token, and refuses forged requests."""

import asyncio
import os
import secrets
import time
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

import msgspec
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import JupyterHandler
from tornado import web

from holy_queens.grader.course.rubric import read_rubrics, rubric_for
from holy_queens.grader.errors import Refusal
from holy_queens.grader.publishing.publish import Published
from holy_queens.grader.report.pages import class_page
from holy_queens.grader.report.student import feedback_for
from holy_queens.grader.report.term import rows_of, term_csv
from holy_queens.grader.results import WHOLE_FILE, Result
from holy_queens.grader.roll.enrolled import Enrolled

from . import views
from .deciding import Form, Overtaken, decide
from .earlier import listed
from .marker import Marker, MarkerChange, change_marker, marker_of
from .queue import Current, Opened, Queue
from .rubric_changes import NeedsConfirming, RubricChange, change_rubric
from .state import Desk

HOME = "holy-queens"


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

    @cached_property
    def marker(self) -> Marker:
        return marker_of(self)

    def common(self) -> dict[str, Any]:
        follower = self.desk.followers.get(self.assignment)
        return {
            "address": self.address,
            "nonce": self.nonce,
            "xsrf": self.xsrf_token.decode(),
            "assignment": self.assignment,
            "marker": self.marker,
            "likely_name": os.environ.get("JUPYTERHUB_USER", ""),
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
        """An open page posts its question's cell, since the name may have passed to another."""
        current = Current(await self.published(), self.marker.hides_names)
        scheme, name = current.scorer.scheme, self.get_argument("question", strip=False)
        cell = self.get_argument("cell", "", strip=False)
        if (found := scheme.homes.get(cell) if cell else name) not in (WHOLE_FILE, *scheme.parts):
            raise Refusal(f"{self.assignment} has no question {name}. Choose it from the list.")
        return Queue(current, str(found))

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
            reply = {"error": str(error)}
        self.set_status(409 if "error" in reply else 200)
        self.finish(msgspec.to_builtins(reply))

    async def read(self) -> None:
        raise web.HTTPError(405)

    async def change(self) -> dict[str, Any]:
        raise web.HTTPError(405)


class CoursePage(Page):
    async def read(self) -> None:
        columns, waiting = await self.desk.term()
        rows = rows_of(columns, Enrolled(self.desk.course()).names)
        if self.request.path.endswith(".csv"):
            self.set_header("Content-Type", "text/csv; charset=utf-8")
            self.finish(term_csv(columns, rows))
        else:
            self.show("course.html", columns=columns, waiting=waiting, rows=rows)


class AssignmentPage(Page):
    async def read(self) -> None:
        published = await self.published()
        course, master, roll, graded, _ = published
        if self.marker.hides_names:
            self.show("questions.html", queues=Current(published, hides_names=True).queues())
            return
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
        queue, handle = await self.queue(), self.get_argument("student", "", strip=False)
        opened, tab = self.desk.opened[self.assignment, queue.name], self.get_argument("tab", "")
        names, student = queue.names, queue.names.student(handle)
        if all(result.student_id != student for result in queue.results):
            after = names.student(self.get_argument("after", "", strip=False))
            tab = tab or secrets.token_hex(4)
            if not (result := queue.next_after(after, tab, opened)):
                self.show("questions.html", queues=queue.current.queues(), done=queue)
                return
            student = result.student_id
        if handle != names.handle(student):
            query = {"question": queue.name, "student": names.handle(student), "tab": tab}
            self.redirect(self.address("question", **query))
            return
        view, waiting = views.answer_view(queue, student), queue.waiting()
        for other in (view["result"], *view["same"]):
            opened[other.student_id] = Opened(tab, time.time())
        self.show("question.html", **view, queue=queue, tab=tab, waiting=len(waiting))

    async def change(self) -> dict[str, Any]:
        queue, form = await self.queue(), msgspec.json.decode(self.request.body, type=Form)
        form.students = [shown.renamed(queue.names.student) for shown in form.students]
        try:
            await asyncio.to_thread(decide, queue, form, self.marker.name)
        except Overtaken as news:
            now = news.now.renamed(queue.names.handle)
            return {"error": str(news), "shown": now, "rubric": news.rubric}
        return {}


class RubricPage(Page):
    async def change(self) -> dict[str, Any]:
        queue = await self.queue()
        change = msgspec.json.decode(self.request.body, type=RubricChange)
        reply: dict[str, Any]
        try:
            reply = {"id": change_rubric(queue, change)}
        except NeedsConfirming as question:
            reply = {"asks": str(question)}
        except Refusal as refusal:
            reply = {"error": str(refusal)}
        return reply | {"rubric": rubric_for(read_rubrics(queue.current.course), queue.cells)}


class MarkerPage(Page):
    async def change(self) -> dict[str, Any]:
        change_marker(self, msgspec.json.decode(self.request.body, type=MarkerChange))
        return {}


PAGES: dict[str, type[Page]] = {
    "": CoursePage,
    r"scores\.csv": CoursePage,
    "assignment": AssignmentPage,
    "student": StudentPage,
    "feedback": StudentPage,
    "question": QuestionPage,
    "rubric": RubricPage,
    "marker": MarkerPage,
}


def routes(desk: Desk, base: str) -> list[Any]:
    """Tornado's rules for all of the desk's addresses, each of which starts with `base`."""
    pages = [(f"{base}{HOME}/{page}", handler, {"desk": desk}) for page, handler in PAGES.items()]
    return [*pages, (f"{base}{HOME}", web.RedirectHandler, {"url": f"{HOME}/", "permanent": False})]
