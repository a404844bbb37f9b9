"""The errors that a command reports as a sentence, without a traceback."""

OUR_FAULT = "the grader failed, which is our fault and not the student's"


class Refusal(Exception):
    """The command cannot go on; the message says what to do."""


class Unreadable(Refusal):
    """A file holds nothing that can be graded; the message gives the cause."""


class Misfit(Unreadable):
    """A notebook is another assignment's, or none's."""

    def __init__(self, cause: str, assignment: str = "") -> None:
        super().__init__(cause)
        self.assignment = assignment
