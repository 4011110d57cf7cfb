"""Each way of getting the library, as a project outside the checkout would use it."""

import json
import re
import shutil
import unittest
from pathlib import Path

from hosts import (
    BUILD,
    EXAMPLES,
    REUSE_OBJECTS,
    ROOT,
    HostTest,
    commit_copy,
    find,
    first_words,
    install,
    pkg_config,
    run,
)

CONSUMER = """
cmake_minimum_required(VERSION 4.4)
project(consumer C)
{acquire}
add_executable(shared neighbours.c)
target_link_libraries(shared PRIVATE subvec::subvec)
add_executable(static neighbours.c)
target_link_libraries(static PRIVATE subvec::subvec_static)
"""
FETCH = """
enable_testing()
include(FetchContent)
FetchContent_Declare(subvec GIT_REPOSITORY {url} GIT_TAG main)
FetchContent_MakeAvailable(subvec)
"""
SYSTEM = """
set(CMAKE_INSTALL_LIBDIR {libdir} CACHE PATH "")
set(CMAKE_C_COMPILER_LAUNCHER {launcher})
set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)
"""
HAS_MPI = (BUILD / "subvec-mpi").exists()


class Installing(HostTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.prefix = install(cls.folder)

    def check_consumer(self, program, is_shared):
        self.assert_neighbours("violin", first_words(run(program, self.model, "violin")))
        self.assertEqual("[libsubvec.so.1]" in run("readelf", "-d", program), is_shared)

    def check_tree(self, prefix):
        self.assert_learnt(self.model, prefix / "bin/subvec")
        self.assertIn(f"=> {prefix}/", run("ldd", prefix / "bin/subvec"))
        self.check_consumer(self.compile_against(prefix, "neighbours.c"), is_shared=True)

    def check_project(self, name, acquire, *flags):
        source, build = self.folder / name, self.folder / name / "build"
        source.mkdir()
        shutil.copy(EXAMPLES / "neighbours.c", source)
        (source / "CMakeLists.txt").write_text(CONSUMER.format(acquire=acquire))
        run("cmake", "-S", source, "-B", build, *flags, CFLAGS="")
        run("cmake", "--build", build, "-j", 2)
        self.check_consumer(build / "shared", is_shared=True)
        self.check_consumer(build / "static", is_shared=False)
        return build

    def test_a_moved_prefix_works(self):
        self.check_tree(self.prefix)
        for pattern in "*.pc", "*.cmake":
            for path in self.prefix.rglob(pattern):
                for place in ROOT, BUILD, self.folder:
                    self.assertNotIn(str(place), path.read_text(), path)
        (version,) = pkg_config(self.prefix, "--modversion", "subvec")
        self.assertEqual(run(self.prefix / "bin/subvec", "-version"), f"subvec {version}\n")
        self.assertEqual((self.prefix / "bin/subvec-mpi").exists(), HAS_MPI)

    def follow_the_manual(self, libdir):
        """Run the page's steps as a new user, on a system that keeps libraries in `libdir`."""
        home = self.folder / f"home-{libdir}"
        checkout, system = home / "libsubvec", home / "system.cmake"
        checkout.mkdir(parents=True)
        for name in "CMakeLists.txt", "LICENSE", "cmake", "docs", "examples", "include", "lib":
            (checkout / name).symlink_to(ROOT / name)
        system.write_text(SYSTEM.format(libdir=libdir, launcher=REUSE_OBJECTS))

        page = (ROOT / "docs/installing.md").read_text("utf-8")
        steps = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
        unset = dict.fromkeys(("PKG_CONFIG_PATH", "LD_LIBRARY_PATH", "LD_RUN_PATH"))
        output = run(
            "sh", "-eu", "-c", steps, cwd=checkout, HOME=home, CMAKE_TOOLCHAIN_FILE=system, **unset
        )
        self.assertRegex(output, r"\n(\S+ -?\d\.\d{3}\n){5}\Z")
        needed = run("ldd", checkout / "build/neighbours", **unset)
        loaded = Path(re.search(r"libsubvec\.so\.1 => (\S+)", needed)[1])
        self.assertTrue(loaded.samefile(home / ".local" / libdir / "libsubvec.so.1"), loaded)

    def test_the_manuals_steps(self):
        self.follow_the_manual("lib")

    def test_the_manuals_steps_where_libraries_go_in_lib64(self):
        self.follow_the_manual("lib64")

    def test_openblas_is_found_as_fedora_lays_it_out(self):
        """It has no openblas.pc, and its headers are in include/openblas beside another BLAS's."""
        system, build = self.folder / "fedora", self.folder / "fedora/build"
        cache = (BUILD / "CMakeCache.txt").read_text()
        headers = re.search(r"SUBVEC_openblas_INCLUDE_DIR:PATH=(.*)", cache)[1]
        shutil.copytree(headers, system / "include/openblas")
        (system / "include/cblas.h").write_text("#error This is not OpenBLAS.\n")
        packages = system / "pkgconfig"
        packages.mkdir()
        for folder in run("pkg-config", "--variable=pc_path", "pkg-config").strip().split(":"):
            for path in Path(folder).glob("*.pc"):
                if "blas" not in path.name and not (packages / path.name).exists():
                    (packages / path.name).symlink_to(path)
        hidden = {"PKG_CONFIG_LIBDIR": packages, "PKG_CONFIG_PATH": None}
        run("pkg-config", "--exists", "openblas", status=1, **hidden)

        flags = "-DSUBVEC_BUILD_TESTS=OFF", "-DSUBVEC_BUILD_PROGRAM=OFF", "-GUnix Makefiles"
        run("cmake", "-S", ROOT, "-B", build, *flags, f"-DCMAKE_PREFIX_PATH={system}", **hidden)
        run("make", "-C", build / "lib", "kernels/openblas.o")
        self.assertIn(f"{system}/include/openblas/cblas.h", find(build, "openblas*.d").read_text())
        self.assertRegex((build / "subvec.pc").read_text(), r"Libs\.private:.*/libopenblas\.so ")

    def test_the_manual_page_is_valid(self):
        page = self.prefix / "share/man/man1/subvec.1"
        self.assertIn("SYNOPSIS", run("groff", "-t", "-man", "-Tutf8", "-P-cbou", page))
        self.assertEqual(run("sh", "-c", 'groff -t -man -Tutf8 -ww -z "$0" 2>&1', page), "")

    def test_static_linking_through_pkg_config(self):
        flags = pkg_config(self.prefix, "--static", "--cflags", "--libs", "subvec")
        flags[flags.index("-lsubvec")] = "-l:libsubvec.a"
        self.check_consumer(self.compile("cc", EXAMPLES / "neighbours.c", *flags), is_shared=False)

    def test_find_package(self):
        acquire = "find_package(subvec 1.0 REQUIRED)"
        self.check_project("finder", acquire, f"-DCMAKE_PREFIX_PATH={self.prefix}")

    def test_fetch_content_leaves_the_parent_alone(self):
        origin = commit_copy(self.folder / "origin")
        acquire = FETCH.format(url=origin.as_uri())
        quick = f"-DCMAKE_C_COMPILER_LAUNCHER={REUSE_OBJECTS}"
        build = self.check_project("fetcher", acquire, quick, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        commands = json.loads((build / "compile_commands.json").read_text())
        own = [entry for entry in commands if entry["file"].endswith("fetcher/neighbours.c")]
        self.assertEqual(len(own), 2)
        for entry in own:
            self.assertEqual(re.findall(r" -(?!I|o |c )\S+", entry["command"]), [])
        for entry in commands:
            self.assertTrue(entry in own or "/subvec-src/lib/" in entry["file"], entry["file"])
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", (build / "CMakeCache.txt").read_text())
        self.assertIn("Total Tests: 0", run("ctest", "-N", cwd=build))
        self.assertEqual(list(build.rglob("CPackConfig.cmake")), [])

    def pack(self, generator):
        folder = self.folder / generator
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder)
        shutil.rmtree(folder / "_CPack_Packages")
        return folder

    def test_the_tarball(self):
        folder = self.pack("TGZ")
        run("tar", "-xf", find(folder, "*.tar.gz"), "-C", folder)
        self.check_tree(find(folder, "bin").parent)

    @unittest.skipUnless(shutil.which("dpkg"), "this system does not use dpkg")
    def test_the_debs(self):
        folder = self.pack("DEB")
        package = find(folder, "subvec_*.deb")
        depends = run("dpkg-deb", "--field", package, "Depends")
        for name in "libc6", "libopenblas0", "libarchive13", "libutf8proc":
            self.assertIn(name, depends)
        self.assertNotIn("mpi", depends)
        run("dpkg", "-x", package, folder)
        self.check_tree(folder / "usr")
        self.assertFalse((folder / "usr/bin/subvec-mpi").exists())
        if HAS_MPI:
            package = find(folder, "subvec-mpi_*.deb")
            self.assertRegex(run("dpkg-deb", "--field", package, "Depends"), r"lib\w*mpi")
            self.assertIn("subvec (= ", run("dpkg-deb", "--field", package, "Depends"))
            run("dpkg", "-x", package, folder)
            self.assertIn(f"=> {folder}/usr/", run("ldd", folder / "usr/bin/subvec-mpi"))

    def test_quickstart_with_a_corpus(self):
        output = run(EXAMPLES / "quickstart.sh", self.corpus)
        (BUILD / "quickstart.sv").unlink()
        *known, (misspelt, nearest) = re.findall(r"Nearest to (.*):\n((?:  .*\n)+)", output)
        self.assertEqual(len(known), 3)
        for word, answer in known:
            self.assert_neighbours(word, first_words(answer))
        self.assertNotEqual(misspelt, known[-1][0])
        self.assertIn(known[-1][0], first_words(nearest))
        self.assertIn("usage", run(EXAMPLES / "quickstart.sh", self.folder / "absent", status=2))


if __name__ == "__main__":
    unittest.main()
