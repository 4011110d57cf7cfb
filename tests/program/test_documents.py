"""Embedding documents, and the commands that search by sums, vectors and new text."""

import gzip
import json
import unittest
from pathlib import Path

from program import ProgramTest

COMPASS = "east 2 0\nnorth 0 3\nwest -1 0\nnortheast 1 1\nc++ 0 -1\n-ward -3 -4\n"
TEXTS = {"a b": "river water flows", "7": "king queen crown", "c,d": "flows water river"}


class Documents(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        Path("compass.glove").write_text(COMPASS)
        Path("lines.txt").write_text("river water\n\nking queen\r\nwater river")
        cls.ok("subvec skipgram -input corpus.txt -output m.sv -dim 32 -bucket 999 -t 0 -thread 1")

    def test_a_line_has_its_number_and_its_sentence_vector(self):
        self.ok("subvec embed m.sv -input lines.txt -input - -output d.sv -sentence sif", "bread\n")
        text = Path("lines.txt").read_text() + "\nbread\n"
        vectors = self.ok("subvec print-sentence-vectors m.sv -sentence sif", text).splitlines()
        self.assertEqual(
            self.ok("subvec print-word-vectors d.sv", "1 2 3 4 5").splitlines(),
            [f"{number} {vector}" for number, vector in enumerate(vectors, 1)],
        )
        self.assertEqual(self.ok("subvec pairs d.sv -above 1").split("\t")[:2], ["1", "4"])
        # The documents' own formula is used, and not the model's.
        self.assertRegex(self.ok("subvec search m.sv d.sv 1", "king queen"), r"\A3 (1|0.99999)")

    def test_records_are_keyed_by_a_field(self):
        records = "".join(json.dumps({"text": t, "id": k}) + "\n" for k, t in TEXTS.items())
        Path("d.jsonl.gz").write_bytes(gzip.compress(records.encode()))
        Path("d.csv").write_text("id,text\n" + "".join(f'"{k}",{t}\n' for k, t in TEXTS.items()))
        for name in "d.csv", "d.jsonl.gz":
            self.ok(f"subvec embed m.sv -input {name} -keyField id -output d.sv")
            self.assertRegex(self.ok("subvec nn d.sv 1", "a b\n"), r"\Ac,d (1|0.99999)")
            self.assertRegex(self.ok("subvec pairs d.sv -above 0.9999"), r"\Aa b\tc,d\t[\d.]+\n\Z")
        self.ok("subvec index d.sv d.sv")
        self.ok("subvec quantize m.sv small.sv")
        self.assertRegex(self.ok("subvec search small.sv d.sv -approximate", "kings"), r"\A7 ")

    def test_keys_that_would_lose_a_document_are_refused(self):
        command = "subvec embed m.sv -input - -keyField id -output never.sv"
        self.fails(command, "line 4: the key '1' has", 'id,text\n1,a\n2,"b"\n1,c\n')
        self.fails(command, "line 2: the key is empty", '{"id":1,"text":""}\n{"id":null,"text":""}')
        self.fails(command, "option keyField can name 'key', 'text'", '{"key":1,"text":"a"}\n')
        self.fails(command, "keyField is set", "just some text\n")
        self.fails(command.replace(" -input -", " -input lines.txt"), "keyField is set")
        self.fails(command, "no documents")
        self.assertFalse(Path("never.sv").exists())

    def test_text_is_searched_only_with_the_documents_own_model(self):
        self.ok("subvec embed m.sv -input lines.txt -output d.sv")
        self.ok("subvec quantize d.sv q.sv")
        self.ok("subvec skipgram -input corpus.txt -output other.sv -dim 32 -bucket 999 -seed 9")
        for documents in "d.sv", "q.sv":
            self.fails(f"subvec search other.sv {documents}", "another word model")
        self.fails("subvec search compass.glove d.sv", "dimension 32")
        self.fails("subvec search d.sv m.sv", "in place of the word model")
        self.fails("subvec search m.sv d.sv -sentence sif", "must be mean")
        self.fails("subvec convert d.sv d.vec", "option lossy")
        self.fails("subvec refine d.sv r.sv", "documents cannot be refined")
        self.fails("subvec nn d.sv -approximate", "subvec index")
        self.fails("subvec index d.sv d.vec", "only .sv")

    def test_a_classifier_does_not_make_blank_lines_alike(self):
        self.ok("subvec supervised -input - -output c.sv", "__label__a river\n__label__b king\n")
        self.ok("subvec embed c.sv -input - -output d.sv", "river\n\n\nriver")
        self.assertEqual(self.ok("subvec pairs d.sv -above 1").split()[:-1], ["1", "4"])

    def test_sums(self):
        for query in "3*east + 4*north", "+3*east\t4*north", "- -3*east +4*north":
            answer = self.ok("subvec nn-sum compass.glove 1", query)
            self.assert_same_numbers(answer, "northeast 0.989949\n\n")
        answers = self.ok("subvec nn-sum compass.glove 1", "-c++\n\n- -ward\n")
        self.assert_same_numbers(answers, "north 1\n\n\nnortheast 0.989949\n\n")
        self.fails("subvec nn-sum compass.glove", "line 1: 'east+north'", "east+north")
        self.fails("subvec nn-sum compass.glove", "has no word", "east -")

    def test_vectors(self):
        answers = self.ok("subvec nn-vector compass.glove 1", "0 1e-22\r[-1e16, 0]\r\n")
        self.assertEqual(answers, "north 1\n\nwest 1\n\n")
        self.fails("subvec nn-vector compass.glove", "line 1 has 3 numbers", "1 2 3")
        self.fails("subvec nn-vector compass.glove", "'nan' is not a finite", "1 nan")

    def test_the_odd_one_out(self):
        lists = "east west northeast north\nnorth south\n"
        self.assertEqual(self.ok("subvec odd-one-out compass.glove", lists), "west\n\n")


if __name__ == "__main__":
    unittest.main()
