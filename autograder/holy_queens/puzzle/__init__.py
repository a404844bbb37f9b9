"""The puzzle itself: the board, its rules, its pictures, an oracle and a solver."""
