"""subvec.fasttext against fastText's own module, on models that either of them trained."""

import pickle
import random
import unittest

import fasttext as theirs
import numpy as np
from hosts import TOPICS, HostTest, sentences

import subvec.fasttext as ours

SMALL = {"dim": 10, "bucket": 300, "thread": 1, "verbose": 0}
TEXTS = ["violin drum leek", "", "swann  jalapeño\tx"]
COMMON_CALLS = [
    ("get_dimension",),
    ("is_quantized",),
    ("get_words",),
    ("get_words", True),
    ("get_labels", True),
    ("get_word_vector", "swan"),
    ("get_word_vector", "jalapeños"),
    ("__getitem__", "leek"),
    ("__contains__", "swann"),
    ("get_word_id", "leek"),
    ("get_word_id", "swann"),
    ("get_subword_id", "eño"),
    ("get_subwords", "jalapeño"),
    ("get_subwords", "swann"),
    ("get_input_vector", 3),
    ("get_input_vector", 200),
    ("get_input_matrix",),
    ("get_output_matrix",),
    ("get_sentence_vector", TEXTS[0]),
    ("get_sentence_vector", TEXTS[2]),
    ("get_nearest_neighbors", "swan", 3),
    ("get_analogies", "swan", "heron", "leek", 3),
]
CLASSIFIER_CALLS = [
    ("predict", TEXTS[0]),
    ("predict", TEXTS[2], -1),
    ("predict", TEXTS[0], 9, 0.1),
    ("predict", TEXTS[0], 1, 1.5),
    ("predict", TEXTS, 2),
    ("predict", TEXTS, 3, 0.3),
    ("get_label_id", "__label__1"),
    ("get_label_id", "absent"),
    ("get_word_id", "__label__1"),
    ("get_line", "__label__1 a  __label__9 leek"),
    ("get_line", TEXTS),
]


class Beside(HostTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        chance, cls.saved = random.Random(1), str(cls.folder / "saved")
        cls.text, cls.labelled = str(cls.folder / "text.txt"), str(cls.folder / "labelled.txt")
        with open(cls.text, "w") as text, open(cls.labelled, "w") as labelled:
            for words in sentences(900):
                topic = next(i for i, topic in enumerate(TOPICS) if words[0] in topic)
                label = topic if chance.random() < 0.8 else chance.randrange(3)
                print(*words, file=text)
                print(f"__label__{label}", *words[:4], file=labelled)

    def assert_alike(self, our, their):
        """In types and shapes too, all the way down."""
        self.assertIs(type(our), type(their))
        if isinstance(their, dict):
            self.assert_alike(sorted(our.items()), sorted(their.items()))
        elif isinstance(their, list | tuple):
            for pair in zip(our, their, strict=True):
                self.assert_alike(*pair)
        elif isinstance(their, np.ndarray | float):
            self.assertEqual(*((np.shape(x), np.asarray(x).dtype) for x in (our, their)))
            np.testing.assert_allclose(our, their, rtol=1e-4, atol=1e-5)
        else:
            self.assertEqual(our, their)

    def compare(self, our, their, calls):
        for name, *arguments in calls:
            with self.subTest(name, arguments=arguments):
                self.assert_alike(*(getattr(model, name)(*arguments) for model in (our, their)))

    def both_ways(self, function, source, **options):
        their = getattr(theirs, function)(source, **SMALL, **options)
        their.save_model(self.saved)
        yield ours.load_model(self.saved), their
        our = getattr(ours, function)(source, **SMALL, **options)
        our.save_model(self.saved)
        for name in "dim", "epoch", "minCount", "wordNgrams", "label":
            self.assertEqual(getattr(our, name), getattr(their, name))
        yield pickle.loads(pickle.dumps(our)), theirs.load_model(self.saved)

    def compare_label_scores(self, our, their):
        """Its test_label has a fault, and gives no recall and an F1 above 1. Its meter is right."""
        found, given = (model.test_label(self.labelled) for model in (our, their))
        self.assertCountEqual(found, given)
        for label, scores in found.items():
            chances, truths = their.get_meter(self.labelled, 1).score_vs_true(label)
            precision, recall = given[label]["precision"], float(np.mean(chances[truths > 0] >= 0))
            f1 = 2 * precision * recall / (precision + recall)
            self.assert_alike(scores, {"precision": precision, "recall": recall, "f1score": f1})

    def test_word_vectors(self):
        for our, their in self.both_ways("train_unsupervised", self.text, model="cbow", t=1):
            self.compare(our, their, COMMON_CALLS)
            self.assertEqual(our.words, their.words)
            self.assertRaises(ValueError, our.predict, "swan")

    def test_classifiers(self):
        calls = [
            *COMMON_CALLS,
            *CLASSIFIER_CALLS,
            ("test", self.labelled),
            ("test", self.labelled, 2, 0.1),
        ]
        for our, their in self.both_ways(
            "train_supervised", self.labelled, word_ngrams=2, minn=3, maxn=4, epoch=9
        ):
            self.compare(our, their, calls)
            self.assertEqual(our.labels, their.labels)
            self.assertGreater(our.test(self.labelled)[1], 0.8)
            for text in "two\nlines", ["two\nlines"]:
                self.assertRaises(ValueError, our.predict, text)
            self.compare_label_scores(our, their)
            for k in 1, -1:
                meters = our.get_meter(self.labelled, k), their.get_meter(self.labelled, k)
                curves = [
                    ("precision_recall_curve",),
                    ("precision_recall_curve", "__label__1"),
                    ("score_vs_true", "__label__2"),
                ]
                self.compare(
                    *meters,
                    [
                        *curves,
                        ("precision_at_recall", 0.5),
                        ("recall_at_precision", 0.85, "__label__0"),
                    ],
                )

    def test_quantising_tuning_and_pretrained_vectors(self):
        vectors = self.folder / "start.vec"
        ours.train_unsupervised(self.text, "skipgram", 0.05, 10).subvec_model.save(vectors)
        model = ours.train_supervised(
            input=self.labelled, wordNgrams=2, pretrainedVectors=str(vectors), **SMALL
        )
        model.quantize(self.labelled, retrain=True, cutoff=280, qnorm=True)
        model.save_model(self.saved)
        self.compare(
            model, theirs.load_model(self.saved), [("is_quantized",), *CLASSIFIER_CALLS[:6]]
        )
        tuned = ours.train_supervised(
            self.labelled, autotuneValidationFile=self.labelled, autotuneDuration=0.5
        )
        self.assertGreater(tuned.test(self.labelled)[1], 0.8)

    def test_functions(self):
        self.compare(ours, theirs, [("tokenize", text) for text in ("a\n\nb\rc\0d\xa0e \n", "")])
        for module in ours, theirs:
            for function in module.load_model, module.train_supervised:
                self.assertRaises(ValueError, function, "absent.bin")
        self.assertRaises(TypeError, ours.train_supervised, self.labelled, 0.1, lr=0.1)


if __name__ == "__main__":
    unittest.main()
