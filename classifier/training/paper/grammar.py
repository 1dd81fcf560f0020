"""Parts of speech and dependencies, from spaCy's small English model."""

from collections.abc import Sequence
from functools import cache

import spacy

from classifier.labels import ClassifierError


def tags_of(sentences: Sequence[str]) -> list[set[str]]:
    return [
        {tag for token in parsed for tag in (token.tag_, token.dep_)}
        for parsed in _english().pipe(sentences, batch_size=256)
    ]


def features_of(tags: set[str]) -> list[bool]:
    """Those that the paper's error analysis found, the last of which marks a complete sentence."""
    has_subject, has_verb = bool(tags & {"nsubj", "nsubjpass"}), any(tag.startswith("VB") for tag in tags)
    return ["nsubj" in tags, "dobj" in tags, "xcomp" in tags, "VB" in tags, has_subject and has_verb]


@cache
def _english() -> spacy.language.Language:
    try:
        return spacy.load("en_core_web_sm", exclude=["lemmatizer", "ner"])
    except OSError as error:
        raise ClassifierError(
            "spaCy's English model is missing. Run `python -m spacy download en_core_web_sm`, "
            "or install spacy-model-en_core_web_sm from conda-forge."
        ) from error
