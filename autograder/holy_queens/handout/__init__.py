"""The code that `release` copies into the student's notebook.

These modules hold no oracle and need only numpy and matplotlib. They and all that they import are
joined into one scope, so a top-level name is used once among them, and they import each other as
`from x import y`.
"""
