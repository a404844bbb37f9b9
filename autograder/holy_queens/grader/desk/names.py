"""How a question's page names students: by name and id, or by an alias that gives nobody away."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

from markupsafe import Markup

from holy_queens.grader.files import digest
from holy_queens.grader.results import Result

HIDDEN, TAG = "[name hidden]", "<[^>]*>"
BETWEEN = rf"(?:{TAG}|[ ,_]|(?<= )\w\.){{1,6}}"  # the words of a name, in HTML


def in_html(word: str) -> str:
    """Gives a pattern for the word, with an apostrophe in any of its forms."""
    return re.sub("['’]", "(?:['’]|&#39;|&#x27;)", re.escape(word))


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
        words = sorted((word for word in words if len(word) > 2), key=len, reverse=True)
        if not (self.are_hidden and words):
            return text
        any_word = "|".join(map(re.escape, words))
        return re.sub(rf"(?i)(?<![^\W_])(?:{any_word})(?![^\W_])", HIDDEN, text)

    def out_of_work(self, students: Iterable[str], markup: Markup) -> Markup:
        """Hides their names, and long ids with a digit. A single word may belong to the answer."""
        patterns = [self.pattern_for(student) for student in students if self.are_hidden]
        if not (any_of_them := "|".join(filter(None, patterns))):
            return markup

        def hidden(found: re.Match[str]) -> str:
            return found[0] if found["tag"] else HIDDEN + "".join(re.findall(TAG, found[0]))

        whole = rf"(?i)(?P<tag>{TAG})|(?<![a-z\d])(?<!\d\.)(?:{any_of_them})(?![a-z\d])"
        return Markup(re.sub(whole, hidden, markup))

    def pattern_for(self, student: str) -> str:
        """Matches the whole name, or its first and last words in any order, with any accents."""
        name = self.results[student].name
        bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
        forms = [in_html(i) for i in self.known_as(student) if re.search(r"[\d@]", i) and i[4:]]
        for spelling in dict.fromkeys([name, bare]):
            words = [in_html(word) for word in spelling.replace(",", " ").split()]
            if words[1:]:
                orders = (words, [words[0], words[-1]], [words[-1], words[0]])
                forms += [BETWEEN.join(order) for order in orders]
            elif not name.isascii():  # as in a script without spaces
                forms += words
        return "|".join(forms)

    def known_as(self, student: str) -> list[str]:
        return [student, self.results[student].name, *self.results[student].aliases]
