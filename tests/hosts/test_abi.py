"""What a program that was built against an earlier release relies on."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from hosts import BUILD, ROOT, STRICT, run

HEADER = ROOT / "include/subvec.h"
BASELINE = ROOT / "tests/abi"
# Programs in older languages than the library's own include its header too.
STANDARDS = ("c", "c99"), ("c", "c23"), ("c++", "c++11"), ("c++", "c++23")
DECLARED = set(re.findall(r"^SV_API [^(]*?(\w+)\(", HEADER.read_text(), re.MULTILINE))


def symbols(*arguments):
    return set(run("nm", "--defined-only", "--format=just-symbols", *arguments).split())


class Names(unittest.TestCase):
    def test_exactly_the_header_is_exported(self):
        exported = symbols("--dynamic", BUILD / "lib/libsubvec.so") - {"SUBVEC_1"}
        self.assertEqual(exported, {f"{name}@@SUBVEC_1" for name in DECLARED})

    def test_the_soname_is_the_baseline_s(self):
        [soname] = re.findall(r"soname='(.*?)'", (BASELINE / "libsubvec.abi").read_text())
        self.assertIn(f"soname: [{soname}]", run("readelf", "-d", BUILD / "lib/libsubvec.so"))

    def test_the_archive_keeps_to_its_prefix(self):
        names = symbols("--extern-only", BUILD / "lib/libsubvec.a")
        self.assertLessEqual(DECLARED, names)
        self.assertEqual({name for name in names if not name.startswith("sv_")}, set())

    def test_the_header_compiles_alone(self):
        for compiler in "gcc", "clang-22":
            for language, standard in STANDARDS:
                with self.subTest(compiler=compiler, standard=standard):
                    flags = *STRICT, "-pedantic-errors", "-x", language, f"-std={standard}"
                    source = '#include "subvec.h"\nconst char *f(void) { return sv_version(); }\n'
                    code = run(
                        compiler, *flags, "-I", HEADER.parent, "-S", "-o-", "-", stdin=source
                    )
                    self.assertRegex(code, r"\bsv_version\b")  # with no C++ mangling


class Baseline(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        run(BASELINE / "dump.sh", cls.folder)

    def changes_since(self, baseline):
        command = "abidiff", "--no-default-suppression", "--no-added-syms"
        done = subprocess.run(
            [*command, baseline, self.folder / "libsubvec.abi"], capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr

    def test_functions_and_types_are_only_added(self):
        status, report = self.changes_since(BASELINE / "libsubvec.abi")
        self.assertEqual(status, 0, report)

    def test_constants_are_only_added(self):
        old, new = ((place / "constants.txt").read_text() for place in (BASELINE, self.folder))
        self.assertIn("SV_OK = 0", old)
        self.assertLessEqual(set(old.splitlines()), set(new.splitlines()))

    def test_every_function_is_described(self):
        dump = (self.folder / "libsubvec.abi").read_text()
        self.assertEqual(
            set(re.findall(r"<function-decl name='(\w+)'.* elf-symbol-id", dump)), DECLARED
        )

    def test_a_changed_struct_is_noticed(self):
        text = (BASELINE / "libsubvec.abi").read_text()
        altered = self.folder / "altered.abi"
        altered.write_text(re.sub(r"'32'(>\s*<var-decl name='score')", r"'64'\1", text))
        status, report = self.changes_since(altered)
        self.assertNotEqual(status, 0)
        self.assertIn("offset changed", report)


if __name__ == "__main__":
    unittest.main()
