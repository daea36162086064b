"""Former names, until their callers have moved."""

# ruff: noqa
from ontology.languages import WORD, load_language, needs_capitals

_english = load_language("en")
fold, fold_word, plain_words = _english.fold, _english.fold_word, _english.plain_words
