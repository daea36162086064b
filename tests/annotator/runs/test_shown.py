"""What runs are called, and which of them annotators see."""

import pytest

from annotator import vocabulary
from annotator.models import Corpus, Run, Suggestion, Token
from annotator.progress import Silent
from annotator.runs import prelinking
from annotator.runs.shown import unshown_run, why_narrower
from linking.options import LinkerOptions
from tests.builders import make_passages, suggest
from tests.commands import run
from tests.visiting import Visitor, texts


@pytest.fixture
def first(corpus):
    make_passages(corpus, "She died of phthisis.", "He had gout.", name="march.txt")
    make_passages(corpus, "They had measles.", name="april.txt")
    prelink()
    return Run.objects.get()


def prelink(*flags, selector="Journal"):
    return run("prelink", selector, "--linker", "retrieval", *flags)


def newest():
    return Run.objects.first()


def shown(corpus="Journal"):
    """The run of each passage, in their order."""
    found = Suggestion.objects.filter(passage__corpus__name=corpus).shown().order_by("passage__number")
    return [suggestion.run for suggestion in found]


@pytest.mark.parametrize(
    ("flags", "selector", "reason", "name"),
    [
        (["--namespace", "DOID"], "Journal", "it looks only for DOID", "retrieval, DOID"),
        (["--threshold", "0.5"], "Journal", "its threshold is higher", "retrieval, threshold 0.5"),
        (["--as-published"], "Journal", "knows no period names", "retrieval, as published"),
        (["--seed", "1", "--limit", "1"], "Journal", "has not done 2 passages", "seed 1, 1 passage of march.txt"),
        (["--seed", "1"], "april", "has not done 2 passages", "seed 1, 1 passage of april.txt"),
    ],
)
def test_a_narrower_or_partial_run_replaces_nothing_and_says_so(first, corpus, flags, selector, reason, name):
    said = prelink(*flags, selector=selector)
    assert shown() == [first] * 3
    assert reason in said
    assert f"Annotators see Run {first.pk}: " in said
    assert newest().title.endswith(name)
    assert unshown_run(corpus) == newest()


def test_a_run_takes_over_once_it_has_done_as_much(first, corpus):
    prelink("--threshold", "0.3", "--limit", "2")
    said = prelink("--threshold", "0.3")
    assert shown() == [newest()] * 3
    assert f"Annotators see Run {newest().pk}: retrieval, threshold 0.3 (3 passages)." in said
    assert unshown_run(corpus) is None


def test_a_complete_run_does_not_look_partial_for_what_is_excluded(first, corpus, lead):
    make_passages(corpus, "FOOTNOTES:")
    corpus.passages.filter(text__in=["FOOTNOTES:", "He had gout."]).update(is_excluded=True)
    assert "2 of 2" in texts(Visitor(lead).open("runs", corpus.pk), "//td")


def test_a_run_that_is_stopped_replaces_nothing(first, corpus, monkeypatch):
    class Stopping(Silent):
        def show(self, task, done, total=None):
            if done:
                raise KeyboardInterrupt

    monkeypatch.setattr(prelinking, "SAVE_AFTER_PASSAGES", 1)
    plan = prelinking.Plan(LinkerOptions(seed=1))
    with pytest.raises(KeyboardInterrupt):
        list(prelinking.prelink(corpus.documents.all(), vocabulary.current_search(), plan, Stopping()))
    assert (newest().coverage.count(), newest().part, shown()) == (1, "unfinished", [first] * 3)


def test_new_documents_get_suggestions_from_any_run_and_keep_them(first, corpus):
    make_passages(corpus, "It was asthma.", name="may.txt")
    prelink("--namespace", "DOID")
    narrow = newest()
    prelink("--threshold", "0.5")
    assert shown() == [first, first, first, narrow]


def test_an_older_narrow_run_that_goes_on_does_not_replace_a_wider_one(corpus):
    make_passages(corpus, "He had gout.", name="march.txt")
    prelink("--namespace", "DOID")
    narrow = newest()
    make_passages(corpus, "It was asthma.", name="may.txt")
    prelink(selector="may")
    prelink("--namespace", "DOID")
    assert shown() == [narrow, newest()]


def test_a_wide_run_that_is_resumed_takes_over_from_a_narrow_one_begun_meanwhile(corpus):
    make_passages(corpus, "She died of phthisis.", "He had gout.")
    prelink("--limit", "1")
    wide = newest()
    prelink("--namespace", "DOID")
    assert shown() == [wide, newest()]
    prelink()
    assert shown() == [wide, wide]
    prelink("--namespace", "DOID")
    assert shown() == [wide, wide]


def test_a_run_without_discovery_is_narrower_than_one_with_it():
    plain, discovering = (Run(linker="cbel", parameters={"discover": value}) for value in (False, True))
    assert why_narrower(plain, discovering)
    assert not why_narrower(discovering, plain)


@pytest.mark.parametrize("others_fill_in", [True, False])
def test_a_chosen_run_stays_and_may_leave_new_documents_to_others(first, corpus, lead, others_fill_in):
    Visitor(lead).send("show_run", corpus.pk, run=first.pk, **{"others_fill_in": "on"} if others_fill_in else {})
    make_passages(corpus, "It was asthma.", name="may.txt")
    said = prelink("--threshold", "0.3")
    assert shown() == [first] * 3 + [newest()] * others_fill_in
    assert ("and no other" in said) != others_fill_in
    assert unshown_run(Corpus.objects.get()) == newest()


def test_runs_that_were_stored_without_holding_go_by_age(corpus):
    (passage,) = make_passages(corpus, "He had gout.")
    suggest(passage, {"gout": "DOID:13189"})
    narrow = suggest(passage, {"gout": "DOID:13189"}, Run.objects.create(corpus=corpus, namespaces=["DOID"]))
    assert shown() == [narrow]


def test_another_linker_is_measured_by_its_own_usual_threshold():
    retrieval = Run(linker="retrieval", parameters={"threshold": 0.38})
    assert not why_narrower(Run(linker="cbel", parameters={"threshold": 0.75}), retrieval)
    assert why_narrower(Run(linker="cbel", parameters={"threshold": 0.9}), retrieval)


def test_names_and_what_is_held_survive_a_round_trip(first, tmp_path):
    prelink("--threshold", "0.5", "--name", "Strict")
    run("export_dataset", "Journal", "--format", "jsonl", "--out", tmp_path / "all.jsonl")
    run("import_annotations", "Copy", tmp_path / "all.jsonl")
    assert newest().title == "Strict"
    assert {each.title for each in shown("Copy")} == {"retrieval, threshold 0.38"}


def test_runs_that_differ_in_nothing_else_go_by_their_dates(corpus):
    for day in (1, 2):
        Run.objects.create(corpus=corpus, linker="retrieval", started_at=f"2026-03-0{day}T12:00Z")
    assert [each.title for each in Run.objects.all()] == [f"retrieval, {day} Mar 2026, 12:00" for day in (2, 1)]


def test_a_lead_renames_a_run_everywhere_and_can_take_it_back(first, corpus, lead, curator, outsider):
    visitor, place = Visitor(lead), (corpus.pk, first.pk)
    assert [Visitor(user).send("rename_run", *place, name="x").status_code for user in (curator, outsider)] == [
        403,
        404,
    ]
    visitor.send("rename_run", *place, name=" <Spring> ")
    for page in ("runs", "export", "metrics"):
        assert f"Run {first.pk}: <Spring>" in texts(visitor.open(page, corpus.pk), "//main")[0]
    headers = {"Authorization": f"Bearer {Token.objects.issue(lead, 'a')}"}
    assert Visitor().get(f"/api/v1/runs/{first.pk}/", headers=headers).json()["name"] == "<Spring>"
    visitor.send("rename_run", *place, name="")
    assert newest().title == "retrieval"


@pytest.mark.parametrize(("name", "error"), [("spring", "already"), ("a\nb", "printable"), ("x" * 101, "1 to 100")])
def test_a_name_that_is_taken_or_unfit_is_refused_before_a_run_is_made(first, name, error):
    prelink("--name", "Spring")
    with pytest.raises(Exception, match=error):
        prelink("--seed", "1", "--name", name)
    assert Run.objects.get().name == "Spring"
