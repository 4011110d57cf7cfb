"""subvec-mpi under the real mpirun, over shared memory."""

import os
import signal
import subprocess
import time
import unittest
from pathlib import Path

from program import SUBVEC, TOPICS, ProgramTest, run, topical_text

MPIRUN = "mpirun --oversubscribe --mca pml ob1 --mca btl self,vader --mca mpi_yield_when_idle 1"
TRAIN = f"{SUBVEC}-mpi skipgram -dim 10 -t 0 -bucket 999 -thread 1"

QUIET = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)


def version_of(path):
    return os.stat(path).st_mtime_ns if Path(path).exists() else None


def wait_for_new_file(job, path):
    old = version_of(path)
    while job.poll() is None and version_of(path) == old:
        time.sleep(0.001)


class Ranks(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        os.environ["ASAN_OPTIONS"] = "detect_leaks=0"  # Open MPI has leaks of its own.
        Path("shards").mkdir()
        for name, lines in (("a", 1500), ("b", 100), ("c", 0)):
            Path("shards", name).write_text(topical_text(lines, lines), encoding="utf-8")

    def test_ranks_learn_from_unequal_shards_or_one_file(self):
        for ranks, source in ((4, "shards"), (2, "corpus.txt")):
            self.ok(f"{MPIRUN} -n {ranks} {TRAIN} -input {source} -output many.sv")
            self.ok(f"subvec skipgram -input {source} -output one.sv -epoch 1")
            self.assertEqual(*(self.ok(f"subvec dump {name}.sv dict") for name in ("many", "one")))
            for topic in TOPICS:
                neighbours = self.ok("subvec nn many.sv 11", topic[0]).split()[::2]
                self.assertEqual(set(neighbours), set(topic[1:]))

    def test_ranks_share_one_file_of_records(self):
        lines = topical_text().splitlines()
        rows = (f'{i},"{lines[i]}\n{lines[i + 1]}"\n' for i in range(0, len(lines), 2))
        Path("rows.csv").write_text("id,text\n" + "".join(rows), encoding="utf-8-sig")
        self.ok(f"{MPIRUN} -n 3 {TRAIN} -input rows.csv -output many.sv")
        self.ok("subvec skipgram -input corpus.txt -output one.sv -epoch 1")
        self.assertEqual(*(self.ok(f"subvec dump {name}.sv dict") for name in ("many", "one")))

    def test_one_rank_that_fails_or_disagrees_ends_the_job(self):
        command = f"{TRAIN} -input corpus.txt -output no.sv"
        for flags, cause in (
            ("-ws 3", b"option ws is"),
            ("-input missing", b"rank 1: cannot open"),
        ):
            result = run(f"{MPIRUN} -n 1 {command} : -n 1 {command} {flags}")
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(cause, result.stderr)
        self.assertFalse(Path("no.sv").exists())

    def test_a_job_with_a_killed_rank_resumes_to_the_same_bits(self):
        command = f"{MPIRUN} -n 2 {TRAIN} -input corpus.txt -epoch 40"
        self.ok(f"{command} -output alone.sv")
        command += " -output resumed.sv -checkpoint job.ckpt -checkpointEvery 0"
        with subprocess.Popen(command.split(), **QUIET) as job:
            wait_for_new_file(job, "job.ckpt")
            wait_for_new_file(job, "job.ckpt")
            os.kill(int(self.ok(f"pgrep --newest --parent {job.pid}")), signal.SIGKILL)
            self.assertNotEqual(job.wait(timeout=60), 0)
        self.assertIn(b"Resuming", run(f"{command} -checkpointEvery 600").stderr)
        self.assertTrue(Path("resumed.sv").read_bytes() == Path("alone.sv").read_bytes())

    def test_stopping_mpirun_saves_what_has_been_learnt(self):
        for stop in (signal.SIGINT, signal.SIGTERM):
            command = f"{MPIRUN} -n 2 {TRAIN} -input corpus.txt -epoch 99999 -output no.sv"
            command += " -lr 0.02"  # The rate has no time to fall, and the default leaves noise.
            path = f"{stop.name}.sv"
            with subprocess.Popen([*command.split(), "-checkpoint", path], **QUIET) as job:
                wait_for_new_file(job, path)
                time.sleep(1)
                job.send_signal(stop)
            neighbours = self.ok(f"subvec nn {path} 11", TOPICS[0][0]).split()[::2]
            self.assertEqual(set(neighbours), set(TOPICS[0][1:]))

    def test_a_job_that_could_not_stop_in_time_is_refused_with_the_remedy(self):
        command = f"-n 2 {TRAIN} -input corpus.txt -output slow.sv -checkpoint slow -deterministic"
        remedy = "--mca odls_base_sigkill_timeout 61"
        result = run(f"{MPIRUN} {command}")
        self.assertNotEqual(result.returncode, 0)
        self.assertIn(remedy.encode(), result.stderr)
        self.assertFalse(Path("slow").exists())
        self.ok(f"{MPIRUN} {remedy} {command}")

    def test_a_rank_has_its_share_of_the_processors_unless_the_user_binds_it(self):
        command = f"{TRAIN} -input corpus.txt -epoch 99999 -output no.sv -checkpoint bound"
        Path("script").write_text(f"{command} & echo $! > pid; wait")
        for binding in ("", "--bind-to hwthread"):
            with subprocess.Popen(f"{MPIRUN} {binding} -n 1 sh script".split(), **QUIET) as job:
                wait_for_new_file(job, "bound")
                rank = int(Path("pid").read_text())
                processors = len(os.sched_getaffinity(rank))
                os.kill(rank, signal.SIGKILL)
            os.remove("bound")
            self.assertEqual(processors, 1 if binding else len(os.sched_getaffinity(0)))


if __name__ == "__main__":
    unittest.main()
