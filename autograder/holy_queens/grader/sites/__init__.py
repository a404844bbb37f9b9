"""What each course site's download and gradebook export look like."""

from . import blackboard, brightspace, canvas, gradescope, moodle
from .site import Site

SITES: list[Site] = [canvas, moodle, brightspace, blackboard, gradescope]
