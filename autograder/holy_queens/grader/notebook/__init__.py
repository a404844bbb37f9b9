"""From a file to its cells and statements, and to what the student wrote. It runs nothing."""
