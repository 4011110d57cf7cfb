"""Processors that this machine is not, under qemu."""

import os
import platform
import unittest

from hosts import BUILD, ROOT, HostTest, run

SYSROOT = BUILD / "arm64"
QUICK = "-epoch", 1, "-dim", 20, "-t", 0.003, "-thread", 2


@unittest.skipUnless(platform.machine() == "x86_64", "the emulated tests start from x86-64")
class Emulated(HostTest):
    def train(self, program, *flags, status=0):
        model = self.folder / "emulated.sv"
        arguments = "-input", self.corpus, "-output", model, *QUICK, *flags
        complaint = run(*program, "skipgram", *arguments, status=status)
        if status == 0:
            self.assert_learnt(model, *program)
            self.assert_learnt(model)
        return complaint

    def test_the_program_needs_no_avx(self):
        # OpenBLAS must look at the emulated processor, whatever it was told about the real one.
        program = (
            "env",
            "-u",
            "OPENBLAS_CORETYPE",
            "qemu-x86_64",
            "-cpu",
            "Nehalem",
            BUILD / "subvec",
        )
        self.train(program)
        self.assertIn("lacks", self.train(program, "-kernels", "avx2", status=1))

    @unittest.skipUnless(SYSROOT.exists(), "tests/hosts/fetch_arm64.sh found no arm64 packages")
    def test_aarch64(self):
        build, libraries = self.folder / "arm64", SYSROOT / "usr/lib/aarch64-linux-gnu"
        blas = libraries / "openblas-serial"
        search = f"{libraries}:{blas}:{SYSROOT}/lib/aarch64-linux-gnu"
        is_strict = "SUBVEC_WERROR:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()
        run(
            "cmake",
            *("-S", ROOT, "-B", build, "--toolchain", ROOT / "cmake/aarch64.cmake"),
            f"-DSUBVEC_WERROR={is_strict}",
            f"-DCMAKE_C_COMPILER_LAUNCHER={ROOT}/cmake/unoptimised.sh",
            f"-DCMAKE_LIBRARY_PATH={libraries};{blas}",
            f"-DCMAKE_INCLUDE_PATH={SYSROOT}/usr/include/aarch64-linux-gnu",
            CFLAGS=f"-idirafter {SYSROOT}/usr/include",
            LDFLAGS=f"-Wl,-rpath-link,{search}",
            PKG_CONFIG_PATH="",
            PKG_CONFIG_LIBDIR=libraries / "pkgconfig",
            PKG_CONFIG_SYSROOT_DIR=SYSROOT,
        )
        targets = "test_providers", "test_fixed_point", "subvec_program"
        command = "cmake", "--build", build, "-j", os.cpu_count(), "--target", *targets
        run(*command, KEEP_OPTIMISED="/kernels/")  # They are what differs between processors.

        qemu = "qemu-aarch64", "-cpu", "cortex-a57", "-L", SYSROOT, "-U", "OPENBLAS_CORETYPE"
        qemu += "-E", f"LD_LIBRARY_PATH={search}"
        report = run(*qemu, build / "tests/test_providers", SUBVEC_EMULATED=1)
        self.assertIn("[       OK ] products_agree", report)
        report = run(*qemu, build / "tests/test_fixed_point")
        self.assertIn("[       OK ] the_sampled_gradient_follows_the_equations", report)
        self.train((*qemu, build / "subvec"), "-kernels", "neon")


if __name__ == "__main__":
    unittest.main()
