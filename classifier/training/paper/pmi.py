"""Pointwise mutual information between a label and what a sentence contains: log p(term | label) / p(term)."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from classifier.labels import Label
from classifier.training.examples import Example

# Below this, chance alone puts a term in one label every time.
MIN_SENTENCES = 20
_TELLING_PMI = 0.5
# The paper looks past the pronouns that everybody expects of each label.
_EXPECTED = {Label.INCLUSIVE: {"we", "our", "us", "let's"}, Label.EXCLUSIVE: {"i", "me", "my", "you", "your"}}


@dataclass(frozen=True)
class Association:
    term: str
    label: Label
    pmi: float
    sentences: int
    """How many with this label contain the term."""


def ngrams_of(sentence: str) -> set[str]:
    words = re.findall(r"\w+(?:'\w+)?", sentence.casefold().replace("’", "'"))
    return {" ".join(words[start : start + size]) for size in (2, 3) for start in range(len(words) - size + 1)}


def top_ngrams(examples: Sequence[Example], count: int, min_sentences: int = MIN_SENTENCES) -> list[Association]:
    def is_expected(association: Association) -> bool:
        words = association.term.split()
        return not _EXPECTED[association.label].isdisjoint([*words, *(word.partition("'")[0] for word in words)])

    ranked = _associations(examples, [ngrams_of(example.prose) for example in examples], min_sentences)
    return [
        association
        for label in _EXPECTED
        for association in [each for each in ranked if each.label is label and not is_expected(each)][:count]
    ]


def telling_tags(examples: Sequence[Example], min_sentences: int = MIN_SENTENCES) -> list[Association]:
    """The parts of speech and dependencies that go with a label, or against it."""
    from classifier.training.paper.grammar import tags_of  # n-grams need no spaCy

    ranked = _associations(examples, tags_of([example.prose for example in examples]), min_sentences)
    return sorted((each for each in ranked if abs(each.pmi) > _TELLING_PMI), key=lambda each: each.label)


def _associations(examples: Sequence[Example], terms: Sequence[set[str]], min_sentences: int) -> list[Association]:
    """`terms` has a set for each example. The highest PMI comes first."""
    overall = Counter(term for its_terms in terms for term in its_terms)
    labels = Counter(example.label for example in examples)
    together = Counter(
        (term, each.label) for each, its_terms in zip(examples, terms, strict=True) for term in its_terms
    )
    found = [
        Association(term, label, math.log(count * len(examples) / (labels[label] * overall[term])), count)
        for (term, label), count in together.items()
        if overall[term] >= min_sentences
    ]
    return sorted(found, key=lambda each: (-each.pmi, -each.sentences, each.term))
