"""A CSV file that can be written back with all but a few cells just as they were."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from holy_queens.grader.files import Decoded

from .site import Sheet

MOST_TITLE_ROWS = 30


class Table(NamedTuple):
    decoded: Decoded
    separator: str
    rows: list[list[str]]
    written: list[str]  # each row as it stands in the file

    def first_lines(self) -> list[int]:
        """For each row, the line of the file on which it starts."""
        lengths = (len(io.StringIO(text, newline="").readlines()) for text in self.written)
        return list(itertools.accumulate(lengths, initial=1))

    def with_cells(self, values: dict[int, dict[int, str]]) -> bytes:
        """Gives the file with some cells changed. `values` has the new ones, by row and column."""
        written = list(self.written)
        for line, cells in values.items():
            row = self.rows[line] + [""] * (max(cells) + 1 - len(self.rows[line]))
            for column, value in cells.items():
                row[column] = value
            all_quoted = written[line].count('"') >= 2 * len(self.rows[line])
            quoting: Any = csv.QUOTE_ALL if all_quoted else csv.QUOTE_MINIMAL
            text = io.StringIO()
            csv.writer(text, delimiter=self.separator, quoting=quoting).writerow(row)
            ending = written[line][len(written[line].rstrip("\r\n")) :]
            written[line] = text.getvalue().removesuffix("\r\n") + ending
        return "".join(written).encode(self.decoded.encoding, "xmlcharrefreplace")


def read_table(decoded: Decoded, separator: str) -> Table:
    lines = io.StringIO(decoded.text, newline="").readlines()
    padded = bool(re.search(f'{re.escape(separator)} +"[^{separator}\r\n]', decoded.text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded)
    table, start = Table(decoded, separator, [], []), 0
    for row in reader:
        table.rows.append(row)
        table.written.append("".join(lines[start : reader.line_num]))
        start = reader.line_num
    return table


def sheets_in(decoded: Decoded) -> Iterator[tuple[Table, Sheet]]:
    """Reads the file under each separator, with each of its first rows taken for the headings."""
    for separator in ",;\t|":
        table = read_table(decoded, separator)
        for header in range(min(len(table.rows), MOST_TITLE_ROWS)):
            yield table, Sheet(table.rows, header)
