"""Numbers, as people type them and as spreadsheets save them."""

import re

from .errors import Refusal

NUMBER = re.compile(r"(?i)[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d\d?)?")
THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")


def read_number(text: str, decimal_marks: str = ".,") -> float:
    """Reads a number that may use these decimal marks. 1,000.00 and 1.000,00 are a thousand."""
    plain = re.sub(r"\s|^'", "", text[:50]).replace("\u2212", "-").replace("\u2013", "-")
    if found := THOUSANDS_OR_DECIMALS.fullmatch(plain):
        if len(decimal_marks) > 1:
            raise Refusal(f"{text!r} can be read in two ways. Write it without the comma or point")
        plain = plain if found[1] == decimal_marks else plain.replace(found[1], "")
    plain = re.sub(r"[.,](?=\d{3}[.,])", "", plain).replace(",", ".")
    if not NUMBER.fullmatch(plain):
        raise Refusal(f"{text!r} is no number. Write it like 2.5")
    return float(plain)
