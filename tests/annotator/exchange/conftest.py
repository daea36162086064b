from types import SimpleNamespace

import datasets
import pytest

from annotator.annotating import actions
from annotator.models import Source
from annotator.runs.suggestions import store_suggestions
from linking.records import LinkedPassage
from linking.spans import Prediction
from tests.annotator.exchange.commands import ASTHMA, MEASLES, TUBERCULOSIS
from tests.builders import annotate, make_passages, read, suggest
from tests.reviewing import decide_name, line


@pytest.fixture
def campaign(corpus, expert, teammate):
    """A passage with gold, a disputed one, one under way and one that only the model has read."""
    passages = make_passages(corpus, "🩺 Phthisis and measles.", "He had asthma.", "More measles.", "Asthma again.")
    for user in (expert, teammate):
        annotate(user, passages[0], "Phthisis", TUBERCULOSIS, flag="historical", comment="=private remark")
        read(user, passages[0], {"measles": MEASLES})
    read(expert, passages[1], {"asthma": ASTHMA})
    read(teammate, passages[1], {"asthma": MEASLES})
    annotate(expert, passages[2], "measles", MEASLES)
    suggest(passages[3], {"Asthma": ASTHMA})
    return passages


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    return lambda *name: datasets.load_dataset(str(tmp_path / "out"), *name, cache_dir=str(tmp_path / "cache"))


@pytest.fixture
def reviewed(corpus, curator, lead):
    """Two documents with every kind of term decision, and no reading. No run has done the last two passages."""
    seen, odd, reached = make_passages(
        corpus,
        "🩺 Of consumption and asthma.",
        "Milk consumption rose.",
        "In consumption, gouty measles.",
        name="Leeds",
    )
    dropped, nothing, added, untouched = make_passages(
        corpus, "He had the wheezes.", "The consumption of beer.", "The morbilli came.", "Nothing here.", name="York"
    )
    corpus.documents.update(date="1929")
    run = suggest(seen, {"consumption": TUBERCULOSIS, "asthma": ASTHMA})
    suggest(odd, {"consumption": TUBERCULOSIS}, run)
    suggest(reached, {"consumption": TUBERCULOSIS, "measles": MEASLES}, run)
    suggest(nothing, {"consumption": TUBERCULOSIS}, run)
    wheezes = Prediction(11, 18, "wheezes", (ASTHMA,), "asthma", confidence=0.2)
    store_suggestions(run, [LinkedPassage(dropped.pk, (), dropped=(wheezes,))])

    mistake = decide_name(lead, corpus, "asthma", ASTHMA, None, lines=[line(seen, "asthma")])
    actions.withdraw_term_decision(curator, mistake)
    lines = [line(seen, "consumption"), line(odd, "consumption", is_exception=True)]
    flags = {"": "historical"}
    consumption = decide_name(curator, corpus, "consumption", TUBERCULOSIS, lines=lines, flags=flags, comment="Private")
    decide_name(lead, corpus, "consumption", TUBERCULOSIS, None, seen=[])
    decide_name(curator, corpus, "consumption", TUBERCULOSIS, None, after="of beer")
    decide_name(None, corpus, "measles", MEASLES, before="gouty", words_before=1, broader=True)
    decide_name(curator, corpus, "wheezes", ASTHMA, source=Source.DROPPED, settles=True)
    decide_name(curator, corpus, "morbilli", "", MEASLES, source=Source.ADDED, lines=[line(added, "morbilli")])
    return SimpleNamespace(
        run=run, consumption=consumption, seen=seen, dropped=dropped, added=added, untouched=untouched
    )
