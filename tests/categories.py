"""Short ways to make categories, and a small corpus of nervous diseases."""

from dataclasses import replace

from annotator.counting.queries import interpret
from annotator.counting.records import Search, Selection
from annotator.counting.series import count
from annotator.explore.categories import saving
from annotator.explore.categories.definitions import Definition, concept_entry, term_entry
from tests.builders import make_passages, suggest

NERVOUS, HYSTERIA, EPILEPSY, POLIO = "DOID:863", "DOID:1768", "DOID:1826", "DOID:4953"
MENINGITIS, MENINGOCOCCAL, MENINGITIS_SYMPTOM = "DOID:9471", "DOID:0080176", "SYMP:0019173"
TEXTS = {
    "Epilepsy and hysteria were seen.": {"Epilepsy": EPILEPSY, "hysteria": HYSTERIA},
    "A case of nervous debility, and one of epilepsy.": {"epilepsy": EPILEPSY},
    "The falling sickness is not meningitis.": {"falling sickness": EPILEPSY, "meningitis": MENINGITIS_SYMPTOM},
    "Poliomyelitis, or infantile paralysis.": {"Poliomyelitis": POLIO, "infantile paralysis": POLIO},
    "Spotted fever and measles.": {"Spotted fever": MENINGOCOCCAL, "measles": "DOID:8622"},
}


def entries(*written):
    """Each is an id or a term. A minus before it excludes it, and " alone" after an id leaves narrower concepts out."""
    made = []
    for each in written:
        text, excluded = each.removeprefix("-"), each.startswith("-")
        concept = text.removesuffix(" alone")
        made.append(concept_entry(concept, concept == text, excluded) if ":" in text else term_entry(text, excluded))
    return tuple(made)


def make_category(user, corpus, name, *written, note=""):
    return saving.create_category(corpus.memberships.get(user=user), Definition(name, note, entries(*written)))


def edit_category(user, version, *written, **changes):
    definition = replace(Definition.of(version), **changes).with_entries(entries(*written))
    return saving.change_category(version.corpus.memberships.get(user=user), version, definition, version.version_id)


def nervous_diseases(user, corpus):
    written = NERVOUS, HYSTERIA, "nervous debility", f"-{MENINGITIS}", "-infantile paralysis"
    return make_category(user, corpus, "Nervous diseases", *written, note="As the asylums had them.")


def make_nervous_texts(corpus):
    run, passages = None, make_passages(corpus, *TEXTS)
    for passage in passages:
        run = suggest(passage, TEXTS[passage.text], run)
    return passages


def hits(text, corpus):
    return count(Search(Selection(corpus), (interpret(text, corpus),))).series[0].total.hits
