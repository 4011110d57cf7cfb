"""The package with pandas, joblib and scikit-learn."""

import unittest

import joblib
import numpy as np
import pandas as pd
from hosts import TOPICS, HostTest, sentences
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import subvec
from subvec.sklearn import SentenceVectorizer


class Ecosystem(HostTest):
    def setUp(self):
        tokens = sentences(600)
        topics = [next(topic[0] for topic in TOPICS if words[0] in topic) for words in tokens]
        self.table = pd.DataFrame(
            {"tokens": tokens, "text": map(" ".join, tokens), "topic": topics}
        )
        self.table.index += 1000  # Positions must not be taken for labels.

    def test_columns_mean_their_values(self):
        table = self.table
        model, other = (subvec.train(table[name], thread=1, dim=8) for name in ("text", "tokens"))
        np.testing.assert_array_equal(model.vectors, other.vectors)
        np.testing.assert_array_equal(*map(model.sentence_vectors, (table.text, table.tokens)))
        np.testing.assert_array_equal(model[table.topic][0], model[table.topic.iloc[0]])
        self.assertEqual(model.embed(table.text, table.index).words[0], "1000")
        for function in subvec.train, model.sentence_vectors:
            self.assertRaisesRegex(TypeError, "one of its columns", function, table)
            for kind in object, "string":
                column = pd.Series(["swan", np.nan], dtype=kind)
                self.assertRaisesRegex(TypeError, "missing values", function, column)

    def test_a_pipeline_is_tuned_in_parallel_and_stored(self):
        pipeline = make_pipeline(SentenceVectorizer(), LogisticRegression())
        grid = [
            {"sentencevectorizer__model": [subvec.Model.open(self.model), self.model]},
            {"sentencevectorizer__options": [{"dim": 8, "t": 0, "thread": 1}]},
        ]
        search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, error_score="raise")
        search.fit(self.table.text, self.table.topic)
        self.assertGreater(min(search.cv_results_["mean_test_score"]), 0.95)
        joblib.dump(search.best_estimator_, self.folder / "pipeline")
        self.assertEqual(joblib.load(self.folder / "pipeline").predict(["swan heron"]), ["falcon"])
        self.assertRaises(NotFittedError, SentenceVectorizer().transform, ["swan"])
        once = iter(self.table.text)
        self.assertEqual(len(SentenceVectorizer(options={"dim": 4}).fit_transform(once)), 600)
        framed = SentenceVectorizer(self.model).set_output(transform="pandas")
        self.assertEqual(framed.fit_transform(self.table.text).shape, (600, 100))


if __name__ == "__main__":
    unittest.main()
