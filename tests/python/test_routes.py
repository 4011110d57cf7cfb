"""Each way of installing the package, outside the checkout, under NumPy 1 and NumPy 2."""

import os
import sys
import unittest
from pathlib import Path

from hosts import REUSE_OBJECTS, HostTest, commit_copy, find, first_words, run

OLD_PYTHON = os.environ["SUBVEC_NUMPY_1_PYTHON"]
PIP = "-m", "pip", "install", "--no-build-isolation", "--no-index", "--no-deps"
ISOLATED = {"SUBVEC_LIBRARY": None, "PYTHONPATH": None, "LD_LIBRARY_PATH": None}
QUICK = {"CMAKE_ARGS": f"-DCMAKE_C_COMPILER_LAUNCHER={REUSE_OBJECTS}", **ISOLATED}
SCRIPT = """
import importlib.metadata, sys, numpy, subvec, subvec.fasttext
assert subvec.__version__ == importlib.metadata.version("subvec")
subvec.train([["a", "b"]] * 9, dim=2, bucket=9)
ranking = subvec.Model.open(sys.argv[1]).most_similar("swan", topn=5)
print(numpy.__version__[0], *(word for word, _ in ranking))
print(open("/proc/self/maps").read())
"""
# The manylinux standard lets a wheel count on these.
ALWAYS_THERE = (
    "libc",
    "libm",
    "libmvec",
    "libgcc_s",
    "libstdc++",
    "libz",
    "libpthread",
    "libdl",
    "librt",
)


class Routes(HostTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.origin = commit_copy(cls.folder / "origin")
        cls.package = cls.origin / "examples/python"
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        run(cls.package / "make_wheel.sh", cls.folder / "dist", PATH=path, **QUICK)

    def check(self, site, **variables):
        self.assertTrue((site / "subvec/py.typed").exists())
        for python, version in (OLD_PYTHON, "1"), (sys.executable, "2"):
            settings = ISOLATED | variables | {"PYTHONPATH": site}
            answer, maps = run(python, "-c", SCRIPT, self.model, cwd="/", **settings).split("\n", 1)
            self.assertEqual(answer.split()[0], version)
            self.assert_neighbours("swan", answer.split()[1:])
            self.assertIn(f"{site}/subvec/native/lib/libsubvec", maps)
        answer = run(site / "bin/subvec", "nn", self.model, 5, stdin="swan", **settings)
        self.assert_neighbours("swan", first_words(answer))

    def install(self, name, source, **variables):
        run(
            sys.executable,
            *PIP,
            "--target",
            self.folder / name,
            source,
            cwd="/",
            **QUICK | variables,
        )
        return self.folder / name

    def test_a_folder(self):
        self.check(self.install("folder", self.package))

    def test_a_git_url(self):
        self.check(self.install("git", f"git+{self.origin.as_uri()}#subdirectory=examples/python"))

    def test_a_source_distribution(self):
        self.check(self.install("source", find(self.folder / "dist", "*.tar.gz")))

    def test_the_wheel_needs_no_compiler_and_no_libraries(self):
        site = self.install("wheel", find(self.folder / "dist", "*manylinux*.whl"), PATH="/nowhere")
        self.check(site, PATH="/nowhere")
        listing = run("ldd", site / "subvec/native/bin/subvec", **ISOLATED)
        places = {line.split()[0]: line.split()[2] for line in listing.splitlines() if "=>" in line}
        self.assertTrue(any(name.startswith("libopenblas") for name in places))
        for name, place in places.items():
            self.assertTrue(place.startswith(str(site)) or name.split(".")[0] in ALWAYS_THERE, name)


if __name__ == "__main__":
    unittest.main()
