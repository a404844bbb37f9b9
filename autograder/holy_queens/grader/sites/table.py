"""A CSV file that can be written back with all but a few cells just as they were."""

import csv
import io
import re
from typing import Any, NamedTuple

from holy_queens.grader.files import Decoded


class Table(NamedTuple):
    decoded: Decoded
    separator: str
    rows: list[list[str]]
    written: list[str]  # each row as it stands in the file

    def with_cells(self, column: int, values: dict[int, str]) -> bytes:
        written = list(self.written)
        for line, value in values.items():
            row = self.rows[line] + [""] * (column + 1 - len(self.rows[line]))
            row[column] = value
            all_quoted = written[line].count('"') >= 2 * len(self.rows[line])
            quoting: Any = csv.QUOTE_ALL if all_quoted else csv.QUOTE_MINIMAL
            csv.writer(text := io.StringIO(), delimiter=self.separator, quoting=quoting).writerow(
                row
            )
            ending = written[line][len(written[line].rstrip("\r\n")) :]
            written[line] = text.getvalue().removesuffix("\r\n") + ending
        return "".join(written).encode(self.decoded.encoding)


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
