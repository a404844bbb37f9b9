"""Starting the processes in which students' code runs, and talking to them."""
