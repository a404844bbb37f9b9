"""Finding answers that are alike."""
