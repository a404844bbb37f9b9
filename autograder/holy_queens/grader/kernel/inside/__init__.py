"""What runs in the kernel's own Python: the fork server, and each student's process."""
