"""The code that `release` copies into the student's notebook.

These modules hold no oracle and need only numpy and matplotlib. They are joined into one scope, so
a top-level name is used once in the folder and modules import each other as `from .x import y`.
"""
