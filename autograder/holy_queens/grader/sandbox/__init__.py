"""Running a student's code in a confined process. Nothing here may import an oracle.

`fork_server.py` and all that it imports run in the kernel's interpreter, which has only ipykernel.
"""
