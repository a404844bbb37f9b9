"""How a question's page names students: by name and id, or by an alias that gives nobody away."""

import html
import re
from collections.abc import Iterable
from functools import cached_property

from markupsafe import Markup, escape

from holy_queens.grader.files import digest
from holy_queens.grader.results import Result

HIDDEN = "[name hidden]"


class Names:
    def __init__(self, results: dict[str, Result], salt: object, are_hidden: bool) -> None:
        """With another `salt` the aliases differ, so one question tells nothing of another."""
        self.results, self.salt, self.are_hidden = results, repr(salt), are_hidden

    def alias(self, student: str) -> str:
        return digest(f"{self.salt}{student!r}".encode(errors="replace"))

    @cached_property
    def by_alias(self) -> dict[str, str]:
        return {self.alias(student): student for student in self.results}

    def handle(self, student: str) -> str:
        """Gives what stands for the student in an address or a form."""
        return self.alias(student) if self.are_hidden else student

    def student(self, handle: str) -> str:
        """Takes both kinds of handle, since names may have been hidden or shown in another tab."""
        return handle if handle in self.results else self.by_alias.get(handle, handle)

    def label(self, student: str) -> str:
        if self.are_hidden:
            return f"Student {self.alias(student)[:6]}"
        return f"{name} ({student})" if (name := self.results[student].name) else student

    def in_order(self, results: list[Result]) -> list[Result]:
        if not self.are_hidden:
            return results
        return sorted(results, key=lambda result: self.alias(result.student_id))

    def out_of_message(self, students: Iterable[str], text: str) -> str:
        """Hides these students in a text of ours, which may quote their ids and files' names."""
        words = [w for s in students for w in (*self.known_as(s), *self.results[s].name.split())]
        return self.without([word for word in words if len(word) > 2], text)

    def out_of_work(self, students: Iterable[str], markup: Markup) -> Markup:
        """Hides their full names, and ids with a digit. Any other word may belong to the answer."""
        if not self.are_hidden:
            return markup
        words = [word for student in students for word in self.known_as(student)]
        words = [word for word in words if len(word) > 4 and re.search(r"[\d @]", word)]
        parts = enumerate(re.split(r"(<[^>]*>)", markup))
        return Markup("").join(
            Markup(part) if i % 2 else escape(self.without(words, html.unescape(part)))
            for i, part in parts
        )

    def known_as(self, student: str) -> list[str]:
        return [student, self.results[student].name, *self.results[student].aliases]

    def without(self, words: list[str], text: str) -> str:
        if not (self.are_hidden and words):
            return text
        any_word = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
        return re.sub(rf"(?i)(?<![^\W_])(?<!\d\.)(?:{any_word})(?![^\W_])", HIDDEN, text)
