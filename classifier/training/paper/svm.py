"""The paper's baseline: TF-IDF without case, punctuation or stop words, and a support vector machine."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.svm import LinearSVC

from classifier.labels import ClassifierError, Label, Score
from classifier.training.examples import Example

_WEIGHTS = "svm.npz"
_GRID = {"C": [0.03, 0.1, 0.3, 1, 3, 10], "class_weight": [None, "balanced"]}


def train(training: Sequence[Example], tuning: Sequence[Example], folder: Path, seed: int) -> dict[str, object]:
    """Returns the settings that cross-validation on the tuning examples chose."""
    vectoriser = TfidfVectorizer(stop_words="english")
    folds = KFold(3, shuffle=True, random_state=seed)
    search = GridSearchCV(
        LinearSVC(max_iter=20_000, random_state=seed), _GRID, scoring="f1_macro", cv=folds, error_score="raise"
    )
    try:
        vectors = vectoriser.fit_transform([each.prose for each in training])
        search.fit(vectoriser.transform([each.prose for each in tuning]), [each.label.value for each in tuning])
    except ValueError as error:
        raise ClassifierError(
            f"The examples are too few or too alike for a grid search ({error}). Add more."
        ) from error
    machine = search.best_estimator_.fit(vectors, [each.label.value for each in training])
    # Plain arrays: loading a pickle would run whatever code its folder's author put in it.
    np.savez_compressed(
        folder / _WEIGHTS,
        words=vectoriser.get_feature_names_out().astype(str),
        idf=vectoriser.idf_,
        labels=machine.classes_,
        coefficients=machine.coef_,
        intercepts=machine.intercept_,
    )
    return dict(search.best_params_)


class Svm:
    def __init__(self, folder: Path) -> None:
        saved = np.load(folder / _WEIGHTS)
        self._vectoriser = TfidfVectorizer(vocabulary=saved["words"].tolist())
        self._vectoriser.idf_ = saved["idf"]
        self._machine = LinearSVC()
        self._machine.classes_ = saved["labels"]
        self._machine.coef_, self._machine.intercept_ = saved["coefficients"], saved["intercepts"]

    def score(self, sentences: Sequence[str]) -> list[Score]:
        """It gives no probabilities, so it is never confident."""
        labels = map(Label, self._machine.predict(self._vectoriser.transform(sentences)))
        return [Score(label, None, {each: float(each is label) for each in Label}, confident=False) for label in labels]
