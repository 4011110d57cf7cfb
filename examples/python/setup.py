"""Builds the library and the program into the package, through the project's own CMake files.

CMAKE_ARGS may hold more flags for CMake.
"""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py
from setuptools.command.sdist import sdist

HERE = Path(__file__).resolve().parent
# A source distribution carries its own copy of these parts of the project.
SOURCE = HERE / "libsubvec" if (HERE / "libsubvec").is_dir() else HERE.parent.parent
PARTS = (
    "CMakeLists.txt",
    "LICENSE",
    "cmake",
    "include",
    "lib",
    "docs/subvec.1",
    "examples/CMakeLists.txt",
    "examples/cli",
    "examples/*.c",
)


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    (shutil.copytree if source.is_dir() else shutil.copy)(source, target)


def cmake(*arguments: object) -> None:
    if not shutil.which("cmake"):
        raise SystemExit("Building subvec needs CMake 4.4 and GCC 16. A ready-made wheel does not.")
    subprocess.run(["cmake", *map(str, arguments)], check=True)


class BuildWithLibrary(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        with tempfile.TemporaryDirectory() as scratch:
            build, prefix = Path(scratch, "build"), Path(scratch, "prefix")
            flags = (
                "SUBVEC_BUILD_TESTS=OFF",
                "CMAKE_DISABLE_FIND_PACKAGE_MPI=ON",
                "CMAKE_INSTALL_LIBDIR=lib",
            )
            extra = shlex.split(os.environ.get("CMAKE_ARGS", ""))
            cmake("-S", SOURCE, "-B", build, *(f"-D{flag}" for flag in flags), *extra)
            cmake("--build", build, "--parallel", os.cpu_count() or 1)
            cmake("--install", build, "--prefix", prefix)
            for name in ("lib/libsubvec.so.1", "bin/subvec", "share/doc/subvec/LICENSE"):
                copy(prefix / name, Path(self.build_lib, "subvec", "native", name))


class SourceWithLibrary(sdist):  # type: ignore[misc]
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        super().make_release_tree(base_dir, files)
        for path in (path for part in PARTS for path in SOURCE.glob(part)):
            copy(path, Path(base_dir, "libsubvec", path.relative_to(SOURCE)))


setup(
    version=re.findall(r"subvec VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[0],
    cmdclass={"build_py": BuildWithLibrary, "sdist": SourceWithLibrary},
    # The library is loaded through ctypes, so a wheel suits one platform and any Python.
    options={"bdist_wheel": {"plat_name": sysconfig.get_platform()}},
)
