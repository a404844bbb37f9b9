"""Who is marking in this browser, and whether they hide students' names. Cookies hold both."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

import msgspec
from jupyter_server.base.handlers import JupyterHandler

from holy_queens.grader.errors import Refusal

NAME, HIDES_NAMES = "holy-queens-marker", "holy-queens-hides-names"
LONGEST_NAME, DAYS = 60, 365


class Marker(NamedTuple):
    name: str  # empty until they give one
    is_from_jupyter: bool
    hides_names: bool


class MarkerChange(msgspec.Struct):
    name: str | None = None
    hides_names: bool | None = None


def marker_of(request: JupyterHandler) -> Marker:
    user = request.current_user.username
    is_known = not re.fullmatch("[0-9a-f]{32}", user)  # as Jupyter makes up for whoever has a token
    name = user if is_known else unquote(request.get_cookie(NAME) or "")[:LONGEST_NAME]
    return Marker(name, is_known, request.get_cookie(HIDES_NAMES) == "yes")


def change_marker(request: JupyterHandler, change: MarkerChange) -> None:
    cookies = {}
    if change.name is not None:
        if not 0 < len(name := " ".join(change.name.split())) <= LONGEST_NAME:
            raise Refusal(f"Give a name of at most {LONGEST_NAME} characters.")
        cookies[NAME] = quote(name, safe="")
    if change.hides_names is not None:
        cookies[HIDES_NAMES] = "yes" if change.hides_names else "no"
    for cookie, value in cookies.items():
        request.set_cookie(cookie, value, expires_days=DAYS, httponly=True, samesite="Lax")
