"""Running a kernel's own launcher up to the point where it would open sockets and serve."""

import os
import runpy
import sys
from typing import Any

from ipykernel.kernelapp import IPKernelApp
from IPython.core.application import ENV_CONFIG_DIRS, SYSTEM_CONFIG_DIRS

# These start sockets and threads, which no fork could take along.
LEFT_OUT = (
    "init_connection_file",
    "write_connection_file",
    "log_connection_info",
    "init_poller",
    "init_sockets",
    "init_heartbeat",
    "init_io",
)
init_io: Any = IPKernelApp.init_io  # which each student's process calls for itself


class Ready(BaseException):
    """Ends the launcher, and carries its application."""


def left_out(app: Any, **_: object) -> None:
    pass


def init_kernel(app: Any) -> None:
    app.config.HistoryManager.hist_file = ":memory:"
    app.kernel = app.kernel_class.instance(
        parent=app,
        session=app.session,
        log=app.log,
        profile_dir=app.profile_dir,
        user_ns=app.user_ns,
    )


def start(app: Any) -> None:
    raise Ready(app)


def made_app(launcher: list[str], arguments: list[str]) -> Any:
    """`launcher` is what follows `python` on the kernel's command line, before the arguments."""
    replaced = dict.fromkeys(LEFT_OUT, left_out) | {"init_kernel": init_kernel, "start": start}
    for name, method in replaced.items():
        setattr(IPKernelApp, name, method)
    sys.argv = [launcher[-1], *arguments]
    sys.modules["debugpy"] = None  # type: ignore[assignment]  # it is slow to import
    try:
        launch(*launcher)
    except Ready as ready:
        app = ready.args[0]
    else:
        raise RuntimeError(f"{launcher[-1]} ended, and had started no kernel")
    del sys.modules["debugpy"], sys.argv[1:]
    sys.modules["__main__"] = app.shell.user_module  # runpy has put back the earlier one
    return app


def launch(*launcher: str) -> None:
    match launcher:
        case ["-m", module]:
            sys.path.insert(0, "")  # as Python does, since a launcher may delete the first entry
            runpy.run_module(module, run_name="__main__")
        case ["-c", code]:
            exec(code, {"__name__": "__main__"})
        case [script]:
            sys.path.insert(0, os.path.dirname(os.path.realpath(script)))
            runpy.run_path(script, run_name="__main__")


def files_of_settings() -> list[str]:
    """Gives those that IPython has read to make this kernel, and that a cold one needs too."""
    app: Any = IPKernelApp.instance()
    paths = [*app.loaded_config_files, *app.exec_files, app.profile_dir.startup_dir]
    paths += [f"{folder}/startup" for folder in (*ENV_CONFIG_DIRS, *SYSTEM_CONFIG_DIRS)]
    return [path for path in paths if os.path.isabs(path)]
