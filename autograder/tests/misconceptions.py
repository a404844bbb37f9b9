"""Model-written misunderstandings, as changes of the model answer that keep its lines' numbers."""

from support import edited

MISCONCEPTIONS = {
    "no walls": (
        "                    if self.board[row, col] == WALL:\n                        break\n",
        "\n\n",
    ),
    "stops at a star": ("[row, col] == WALL:", "[row, col] in (WALL, FORBIDDEN):"),
    "a rook": (
        "(-1, -1), (-1, 0), (-1, 1),\n            (0, -1),           (0, 1),\n"
        "            (1, -1),  (1, 0),  (1, 1),",
        "(-1, 0),\n            (0, -1), (0, 1),\n            (1, 0),",
    ),
    "greedy": (
        "            if solution is not None:\n                return solution\n"
        "            # No solution has a queen here, so later guesses need not try it.\n"
        "            self.board[row, col] = FORBIDDEN\n",
        "            return solution\n\n\n\n",
    ),
    "no copy": ("self.board.copy()", "self.board"),
    "one in a row": (
        "np.argwhere(self.board == EMPTY).tolist()",
        "[s for s in np.argwhere(self.board == EMPTY) if QUEEN not in self.board[s[0]]]",
    ),
}


def misconceived():
    return [edited(change) for change in MISCONCEPTIONS.values()]
