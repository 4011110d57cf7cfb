#!/usr/bin/env python3
"""Estimate the share of a training run that only one thread can do, on a machine of any size.

The run is given many threads. All serial work is the first thread's, so whatever processor time
that uses beyond an even part of the rest is serial. Where threads outnumber cores, the first also
takes more than its part of the training. So the serial time comes from runs of one epoch, which
have the same serial work, and is the least of a few, since fresh pages cost more at some moments.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from harness import MODES


def measure(command: list[str]) -> tuple[float, float]:
    """The processor seconds of the first thread, and of all."""
    with subprocess.Popen(command) as process:
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        first = int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[0]) / 1e9
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command[0]} failed")
    return first, usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--subvec", default="build/subvec")
    parser.add_argument("--threads", type=int, default=64)
    parser.add_argument("--formats", nargs="+", default=["vec", "sv"])
    settings = parser.parse_args()
    threads = settings.threads
    print("| mode | output | processor seconds | serial | share | most speed-up |")
    print("| --- " * 6 + "|")
    for name, flags in MODES.items():
        for extension in settings.formats:
            with tempfile.TemporaryDirectory() as folder:
                command = [settings.subvec, *flags.split(), "-input", settings.corpus]
                command += ["-output", f"{folder}/model.{extension}"]
                command += ["-thread", str(threads), "-verbose", "0"]
                _, total = measure(command)
                short_runs = [measure([*command, "-epoch", "1"]) for _ in range(3)]
            serial = min(
                (first - whole / threads) / (1 - 1 / threads) for first, whole in short_runs
            )
            speed_up = total / (serial + (total - serial) / threads)
            figures = f"{total:.1f} | {serial:.2f} | {serial / total:.1%} | {speed_up:.0f}×"
            print(f"| {name} | .{extension} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
