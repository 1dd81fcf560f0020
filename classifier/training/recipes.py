"""The names of the recipes, apart from the libraries that they need, so that the command line starts fast."""

from enum import StrEnum


class Recipe(StrEnum):
    DESKMATE = "deskmate"
    TEACHER = "teacher"
    SVM = "svm"
    BERT = "bert"
    BERT_FEATURES = "bert-features"
