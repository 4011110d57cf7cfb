"""Starts the subvec program that pip built. Inside the package, it would wait for NumPy."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these two, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "subvec", "native", "bin", "subvec")
    os.execv(program, ["subvec", *sys.argv[1:]])
