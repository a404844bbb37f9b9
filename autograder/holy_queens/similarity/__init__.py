"""Finding answers that are unusually alike. It never changes a grade."""
