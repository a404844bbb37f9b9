"""From assessments and people's decisions to scores. Nothing here reads a file or a clock."""
