"""Finding wrong answers that a master's tests would give full marks, and tests that catch them."""
