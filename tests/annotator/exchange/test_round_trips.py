"""Export, then import, loses nothing that the format can hold."""

import json
import random
import uuid

import pytest

from annotator import vocabulary
from annotator.annotating import actions
from annotator.gold.votes import votes_for_curator
from annotator.models import Annotation, Corpus, GoldMention, Passage, Reading
from linking.spans import LinkedSpan
from tests.annotator.exchange.commands import ASTHMA, MEASLES, TUBERCULOSIS, annotations, export, import_files
from tests.builders import change, make_passages, read, suggest

WORDS = [
    "phthisis",
    "anæmia",
    "cafe\u0301",
    "🩺",
    "<b>&amp;",
    "=SUM(A1)",
    "a|b",
    '"quoted"',
    "x  y",
    "שלום",
    "T1",
    "#1",
]
BREAKS = ["a\r\nb", "tab\there", "line\u2028end"]
PLACE = ("passage__line", "start", "end", "text", "concept")
MARKS = ("flag", "broader", "unsure", "typo", "comment")
HOLDS = {
    "jsonl": (*MARKS, "label", "release", "origin", "revision", "created_at", "user__pseudonym"),
    "hf": (*MARKS, "label", "release", "origin", "created_at", "user__pseudonym"),
    "bioc": MARKS,
    "bioc-json": MARKS,
    "brat": MARKS,
    "elevant": ("unsure",),
    "pubtator": ("unsure",),
}


def annotate_at_random(corpus, user, seed, words=WORDS):
    chance = random.Random(seed)
    for number in range(3):
        pieces = [chance.choices(words, k=chance.randint(1, 8)) for _ in range(chance.randint(1, 4))]
        passages = make_passages(corpus, *map(" ".join, pieces), name=f"report {number}.txt")
        for passage, own in zip(passages, pieces, strict=True):
            spans = {tuple(sorted(chance.sample(range(len(own) + 1), 2))) for _ in range(chance.randint(0, 4))}
            for first, stop in sorted(spans):
                start, text = sum(len(word) + 1 for word in own[:first]), " ".join(own[first:stop])
                fields = {
                    **{"start": start, "end": start + len(text), "text": text},
                    "concept": chance.choice([MEASLES, TUBERCULOSIS, "SYMP:0000614", ""]),
                    "flag": chance.choice(["none", "historical", "obsolete"]),
                    **{name: chance.random() < 0.3 for name in ("broader", "unsure")},
                    **{name: chance.choice(["", *WORDS]) for name in ("typo", "comment")},
                }
                actions.save_annotation(user, passage, uuid.uuid4(), fields, release=vocabulary.current_release())
            read(user, passage)


def assert_round_trip(form, folder):
    whose = () if form in ("jsonl", "hf") else ("--annotator", "expert")
    import_files(export(folder, "--format", form, "--comments", *whose)["path"])
    fields = ("passage__text", *PLACE, *HOLDS[form])
    assert annotations(*fields) == annotations(*fields, corpus="Journal") != []
    texts = Passage.objects.order_by("document__name", "line").values_list("document__name", "line", "text")
    assert list(texts.filter(corpus__name="Copy")) == list(texts.filter(corpus__name="Journal"))
    assert Reading.objects.finished().count() == Passage.objects.count()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("form", HOLDS)
def test_random_annotations_come_back(corpus, expert, tmp_path, form, seed):
    annotate_at_random(corpus, expert, seed)
    assert_round_trip(form, tmp_path)


@pytest.mark.parametrize("form", sorted(HOLDS.keys() - {"pubtator"}))
def test_line_breaks_in_a_passage_come_back(corpus, expert, tmp_path, form):
    annotate_at_random(corpus, expert, 1, WORDS[:3] + BREAKS)
    assert_round_trip(form, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("form", HOLDS)
def test_importing_an_export_where_it_came_from_adds_nothing(corpus, expert, tmp_path, form):
    annotate_at_random(corpus, expert, 2, WORDS + BREAKS)
    path = export(tmp_path, "--format", form, "--annotator", "expert")["path"]
    assert not any(import_files(path, "--annotator", "expert", corpus="Journal")["counts"].values())


def test_jsonl_keeps_history_rejections_decisions_runs_and_settings(campaign, corpus, expert, curator, tmp_path):
    change(change(Annotation.objects.get(passage=campaign[2]), concept=ASTHMA), removed=True)
    actions.reject(expert, campaign[2], 5, 12, MEASLES)
    suggest(campaign[2], {"measles": MEASLES}, corpus.runs.get())
    votes = votes_for_curator(curator, campaign[1])
    actions.decide(
        curator,
        campaign[1],
        7,
        votes.version_token(votes.result_at(7)),
        [LinkedSpan(7, 13, concepts=(ASTHMA, MEASLES))],
        "either",
    )
    corpus.documents.update(date="1929-03")
    Corpus.objects.update(licence="CC0-1.0", namespaces=["DOID"])

    def exported(name):
        export(tmp_path / f"{name}.jsonl", "--format", "jsonl", selector=name)
        return [json.loads(line) for line in (tmp_path / f"{name}.jsonl").read_text().splitlines()]

    def without_keys(value):
        """A copy on the same site has a name and ids of its own."""
        if isinstance(value, dict):
            runs = {"suggestions": list(value["suggestions"].values())} if "line" in value else {}
            return {k: without_keys(v) for k, v in (value | runs).items() if k != "id" and v not in ("Journal", "Copy")}
        return [without_keys(item) for item in value] if isinstance(value, list) else value

    original = exported("Journal")
    import_files(tmp_path / "Journal.jsonl")
    assert without_keys(exported("Copy")) == without_keys(original)
    settled = GoldMention.objects.get(passage__corpus__name="Copy", settled=True)
    assert (settled.concept, settled.other_concepts) == (ASTHMA, [MEASLES])
