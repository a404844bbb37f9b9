"""Students' cells, outputs and code as HTML that runs no script and loads nothing."""
