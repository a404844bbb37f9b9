"""The wheel carries the files that `init` starts a course with. MANIFEST.in lists them."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class WithCourseFiles(build_py):
    def run(self) -> None:
        super().run()
        for line in Path("MANIFEST.in").read_text().splitlines():
            name = line.removeprefix("include ")
            copy = Path(self.build_lib, "holy_queens/bundled/course", name)
            self.mkpath(str(copy.parent))
            self.copy_file(name, str(copy))


setup(cmdclass={"build_py": WithCourseFiles})
