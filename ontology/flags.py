"""Former names, until their callers have moved."""

# ruff: noqa
from ontology.lexicon import Lexicon

printed_form, flag_of_adjective = Lexicon.empty().printed_form, Lexicon.empty().flag_of_adjective


def flag_of(printed, forms, label, lexicon):
    return lexicon.flag_of(printed, forms, label)
