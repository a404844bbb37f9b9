"""For the programs that tests start: jsonschema takes 4 s to load a checker that none needs."""

import sys

sys.modules["rfc3987_syntax"] = None
