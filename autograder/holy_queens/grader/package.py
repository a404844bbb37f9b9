"""Where this package lies. The sandbox hides all of it, since it holds the answers."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
