"""The Python package's own calls. tests/python/ installs it, and sets it beside other packages."""

import ctypes
import os
import signal
import sys
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from hosts import BUILD, ROOT, TOPICS, HostTest, run, sentences

import subvec

WORDS = [word for topic in TOPICS for word in topic]


class Failure(Exception):
    pass


def fail(_):
    raise Failure


def words_of(ranking):
    return [word for word, _ in ranking]


class Package(HostTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.opened = subvec.Model.open(cls.model)

    def assert_knows_topics(self, model):
        self.assert_neighbours("violin", words_of(model.neighbours("violin", 5)))

    def test_a_missing_library_is_named(self):
        command = sys.executable, "-c", "import subvec"
        complaint = run(*command, status=1, SUBVEC_LIBRARY="absent.so")
        self.assertIn("ImportError: install libsubvec", complaint)

    def test_its_structs_match_the_header(self):
        source = ["#include <subvec.h>"]
        for struct in subvec._library.Sized.__subclasses__():
            name = struct.__name__
            source.append(f'_Static_assert(sizeof({name}) == {ctypes.sizeof(struct)}, "");')
            for field, _ in struct._fields_:
                offset = getattr(struct, field).offset
                source.append(f'_Static_assert(offsetof({name}, {field}) == {offset}, "");')
        self.assertGreater(len(source), 30)
        run("cc", "-fsyntax-only", "-I", ROOT / "include", "-xc", "-", stdin="\n".join(source))

    def test_every_kind_of_source_gives_the_program_s_model(self):
        sources = {
            "path": self.corpus,
            "name": str(self.corpus),
            "names": [str(self.corpus)],
            "paths": self.folder.glob("corpus.*"),
            "lines": map(" ".join, sentences()),
            "tokens": iter([[], *sentences()]),
            "both": (" ".join(s) if i % 5000 < 99 else s for i, s in enumerate(sentences())),
        }
        for name, source in sources.items():
            with self.subTest(name):
                model = subvec.train(source, thread=1)
                np.testing.assert_array_equal(model.matrix(), self.opened.matrix())

    def test_lines_may_be_records_and_phrases_may_be_listed(self):
        lines = ["id,text\n", *['1,"in New\n', 'York or New York"\n'] * 5000]
        model = subvec.train(lines, phrase_list=["New York"], dim=4, encoding="utf-16")
        self.assertCountEqual(model.words, ["in", "New", "York", "or", "New_York"])
        with self.assertRaisesRegex(subvec.Error, "line 10002: the first row has 2"):
            subvec.train([*lines, "2,a,b"])

    def test_options_come_from_the_table(self):
        self.assertEqual(subvec.OPTIONS["dim"].default, "100")
        self.assertIn("cbow", subvec.OPTIONS["model"].choices)
        model = subvec.train([["New York", "Oslo"]] * 99, dim=7, lowercase=True, lr=0.01, t=0)
        self.assertEqual((model.dim, model.option("lr")), (7, "0.01"))
        self.assertIn("new york", model.words)
        self.assertIn("OSLO", model)
        self.assertNotIn("paris", model)
        for options in {"dim": 0}, {"dimm": 5}, {"storage": "int8"}:
            with self.assertRaisesRegex(subvec.OptionError, next(iter(options))):
                subvec.train(self.corpus, **options)

    def test_vectors_are_the_program_s(self):
        words = ["jalapeño", "violinn", "swan"]
        printed = run(BUILD / "subvec", "print-word-vectors", self.model, stdin=" ".join(words))
        expected = [[float(x) for x in line.split()[1:]] for line in printed.splitlines()]
        np.testing.assert_allclose(self.opened.word_vectors(words), expected, rtol=1e-4)
        units = expected / np.linalg.norm(expected, axis=1, keepdims=True)
        sentence = self.opened.sentence_vector(" ".join(words))
        np.testing.assert_allclose(sentence, units.mean(axis=0), atol=1e-5)
        cosine = self.opened.similarity(*words[:2])
        self.assertAlmostEqual(cosine, units[0] @ units[1], 4)
        np.testing.assert_allclose(self.opened.similarities(words[:2] * 2), [cosine] * 2)

    def test_a_classifier_s_sentences_end_their_lines(self):
        text, name = self.folder / "labelled.txt", self.folder / "classifier"
        text.write_text("__label__a violin drum\n__label__b leek onion\n")
        flags = "-wordNgrams", 2, "-bucket", 99, "-dim", 4, "-thread", 1
        run("fasttext", "supervised", "-input", text, "-output", name, *flags)
        theirs = run(
            "fasttext", "print-sentence-vectors", f"{name}.bin", stdin="violin leek\n\nx\n"
        )
        ours = subvec.Model.open(f"{name}.bin").sentence_vectors(["violin leek", "", "x"])
        np.testing.assert_allclose(ours, np.loadtxt(theirs.splitlines()), rtol=1e-4, atol=1e-6)

    def test_a_classifier_is_trained_tuned_quantised_and_asked(self):
        labelled = [[f"__label__{topic[0]}", word] for topic in TOPICS for word in topic] * 20
        path = self.folder / "topics.txt"
        path.write_text("".join(" ".join(line) + "\n" for line in labelled), encoding="utf-8")
        model = subvec.train(labelled, model="supervised", dim=8, lr=1)
        tuned = subvec.autotune(path, path, autotune_duration=0.3)
        small = subvec.quantize(model, path, cutoff=100, lr=0.5)
        expected = [f"__label__{topic[0]}" for topic in TOPICS]
        for each in model, tuned, small:
            self.assertEqual(each.test(path), (len(labelled), 1, 1))
            ids = each.classify_texts([topic[1] for topic in TOPICS]).ids
            self.assertEqual([each.labels[index] for index in ids[:, 0]], expected)
        ranking = model.classify(TOPICS[0][2], -1)
        self.assertEqual((ranking[0][0], len(ranking)), (expected[0], len(TOPICS)))
        self.assertAlmostEqual(sum(chance for _, chance in ranking), 1, 3)
        self.assertEqual(model.classify(TOPICS[0][2], threshold=1.5), [])
        self.assertRaisesRegex(TypeError, "classify_texts", model.classify, ["a b", "c d"])
        with self.assertRaisesRegex(subvec.UnsupportedError, "not a classifier"):
            self.opened.classify("swan")

    def test_a_file_is_classified_and_tallied(self):
        path = self.folder / "two.txt"
        path.write_text("__label__a violin\n__label__b leek\n" * 50)
        model = subvec.train(path, model="supervised", dim=8, lr=1)
        path.write_text("__label__a violin\n__label__a leek\nleek\n")
        verdicts = model.classify_file(path)
        self.assertEqual([each.own_labels for each in verdicts], [["__label__a"]] * 2 + [[]])
        self.assertEqual(verdicts[2].ranking, model.classify("leek"))
        self.assertEqual(
            model.test_labels(path), {"__label__a": (2, 1, 1), "__label__b": (0, 1, 0)}
        )

    def test_packing_keeps_every_string_whole(self):
        for words in (
            [],
            [""],
            ["", "swan", ""],
            ["ñ", "日本", "\udcff", "leek"],
            ["a\0b", "drum"],
            ["ñ", ""] * 20,
            ["a\0"] * 20,
        ):
            expected = np.reshape([self.opened.word_vector(word) for word in words], (-1, 100))
            for form in words, iter(words), subvec.Strings(words):
                np.testing.assert_array_equal(self.opened.word_vectors(form), expected)
        self.assertRaises(TypeError, self.opened.word_vectors, "swan")
        self.assertRaises(ValueError, self.opened.similarities, ["swan"])

    def test_results_go_straight_into_an_array(self):
        out = np.zeros((len(self.opened), 100), np.float32)
        self.assertIs(self.opened.word_vectors(self.opened.words, out=out), out)
        np.testing.assert_allclose(out, self.opened.matrix(), atol=1e-6)
        for wrong in out[1:], out.astype(float), np.asfortranarray(out):
            self.assertRaises(ValueError, self.opened.word_vectors, self.opened.words, out=wrong)

    def test_searches(self):
        model = self.opened
        for word, ids in zip(WORDS, model.search_words(WORDS, 5, threads=2).ids, strict=True):
            self.assert_neighbours(word, [model.words[i] for i in ids])
        ids, scores = model.search_vectors(model.matrix(), 1)
        np.testing.assert_array_equal(ids[:, 0], range(len(model)))
        np.testing.assert_allclose(scores, 1, atol=1e-5)
        self.assertEqual(model.search_words(["§§"], 1).ids[0, 0], subvec.NO_WORD)
        self.assertEqual(len(model.neighbours("swan", 99)), len(model) - 1)
        self.assertLessEqual(set(words_of(model.neighbours("swan", limit=3))), set(model.words[:3]))
        for method in "add", "mul":
            answer = model.analogy("violin", "onion", "cello", 5, method=method)
            self.assert_neighbours("onion", words_of(answer))
        self.assertLessEqual(set(words_of(model.predict("swan heron", 3))), {*TOPICS[2], "</s>"})
        self.assertRaises(ValueError, model.search_vectors, np.zeros((2, 99)))
        self.assertRaises(ValueError, model.neighbours, "swan", limit=-1)

    def test_threads_share_a_model(self):
        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(self.opened.neighbours, WORDS * 10))
        self.assertEqual(answers, [self.opened.neighbours(word) for word in WORDS] * 10)

    def test_evaluating(self):
        path = self.folder / "pairs.txt"
        path.write_text("violin cello 9\nswan heron 8\nswan leek 1\ndrum onion 2\n")
        (score,) = self.opened.evaluate(path)
        self.assertEqual((score.kind, score.questions, score.answered), ("similarity", 4, 4))
        self.assertGreater(score.pearson, 0.9)
        path.write_text(": mixed\nviolin onion cello leek\n")
        section, whole = self.opened.evaluate(path, analogy="mul")
        self.assertEqual((section.name, whole.kind, whole.answered), ("mixed", "analogies", 1))

    def test_refining(self):
        refined = self.opened.refine(refine="none").refine()
        self.assertEqual(refined.option("refine"), self.opened.option("refine"))
        np.testing.assert_allclose(refined.matrix(), self.opened.matrix(), atol=1e-4)

    def test_shrinking_saving_and_closing(self):
        path = self.folder / "small.sv"
        self.opened.shrink(storage="int8").save(path)
        self.assertLess(path.stat().st_size, self.model.stat().st_size)
        with subvec.Model.open(path, map=True) as model:
            self.assert_knows_topics(model)
            self.assertRaises(subvec.UnsupportedError, model.predict, "swan")
        self.assertRaisesRegex(ValueError, "closed", model.neighbours, "swan")

    def test_training_on_from_a_model(self):
        parent = subvec.train(self.corpus, dim=30, lowercase=True)
        metals = ["IRON", "ZINC", "GOLD", "LEAD"]
        model = subvec.train(sentences(topics=[*TOPICS, metals]), parent=parent)
        self.assertEqual((model.dim, len(model)), (30, len(parent) + 4))
        self.assertCountEqual(words_of(model.neighbours("iron", 3)), ["zinc", "gold", "lead"])
        self.assert_knows_topics(model)

    def test_statuses_become_exceptions(self):
        with self.assertRaisesRegex(OSError, "absent") as caught:
            subvec.Model.open(self.folder / "absent")
        self.assertEqual(caught.exception.status, 6)
        self.assertRaises(subvec.DataError, subvec.Model.open, self.corpus)
        self.assertRaises(subvec.DataError, subvec.train, [])
        self.assertRaises(subvec.ArgumentError, subvec.Model.open, f"{self.model}\0")
        self.assertRaises(subvec.NotFoundError, self.opened.neighbours, "§§")
        self.assertRaises(subvec.NotFoundError, self.opened.similarity, "swan", "§§")

    def test_an_exception_in_a_callback_comes_back_out(self):
        def ends_badly(sentence):
            yield from [sentence] * 9
            raise Failure

        self.assertRaises(Failure, subvec.train, ends_badly("a line"))
        self.assertRaises(Failure, subvec.train, ends_badly(["some", "tokens"]))
        self.assertRaises(TypeError, subvec.train, [["a", 1.5]])
        self.assertRaises(Failure, subvec.train, self.corpus, progress=fail)
        self.assertRaises(Failure, self.opened.shrink, progress=fail, storage="pq")

    def test_progress_reaches_the_end(self):
        reports = []
        subvec.train(self.corpus, progress=reports.append)
        self.assertEqual(reports[-1].fraction, 1)
        self.assertGreater(reports[-1].loss, 0)

    def test_ctrl_c_stops_training_and_reading(self):
        def stalls():
            yield ["some", "tokens"]
            time.sleep(60)

        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)  # Background jobs ignore it.
        for text in self.corpus, stalls():
            start = time.monotonic()
            threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
            self.assertRaises(KeyboardInterrupt, subvec.train, text, epoch=20000)
            self.assertLess(time.monotonic() - start, 10)
            self.assertIs(signal.getsignal(signal.SIGINT), signal.default_int_handler)


if __name__ == "__main__":
    unittest.main()
