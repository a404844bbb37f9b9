"""What a program written against a release may use."""

import inspect
import json
import pkgutil

import click
import pytest

from holy_queens.cli import main
from support import DATA

SURFACES = [json.loads(path.read_text()) for path in sorted(DATA.glob("released/*/surface.json"))]
NAMES, COMMANDS = (
    [entry for surface in SURFACES for entry in surface[part].items()]
    for part in ("names", "commands")
)


def spelled(parameter):
    star = "*" if parameter.kind == parameter.KEYWORD_ONLY else ""
    default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
    return f"{star}{parameter.name}{default}"


@pytest.mark.parametrize(("name", "released"), NAMES)
def test_a_released_name_takes_the_same_arguments(name, released):
    found = pkgutil.resolve_name(name)
    assert found is not None
    if released is not None:
        parameters = [spelled(p) for p in inspect.signature(found).parameters.values()]
        assert parameters[: len(released)] == released
        assert all("=" in added for added in parameters[len(released) :])


@pytest.mark.parametrize(("name", "released"), COMMANDS)
def test_a_released_command_takes_the_same_flags(name, released):
    for parameter in main.commands[name].params:
        is_flag = isinstance(parameter, click.Option)
        spellings = parameter.opts if is_flag else [parameter.name.upper()]
        assert set(spellings) & set(released) or not parameter.required
        released = [flag for flag in released if flag not in spellings]
    assert released == []
