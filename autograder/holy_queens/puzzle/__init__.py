"""The puzzle itself: the board, its rules, its pictures and an oracle."""
