"""The errors that a command reports as a sentence, without a traceback."""


class Refusal(Exception):
    """The command cannot go on; the message says what to do."""


class Unreadable(Refusal):
    """A file holds nothing that can be graded; the message gives the cause."""
