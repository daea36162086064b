"""A form that was opened before someone else's change alters only what its user altered."""

from annotator.models import Corpus, Run, User
from tests.builders import make_member
from tests.visiting import Visitor


def test_settings(corpus, lead):
    visitor = Visitor(lead)
    left_open = visitor.form_on("corpus_settings", corpus.pk, holding="licence")
    newer = {"readings_required": 3, "namespaces": ["DOID"], "historical_first": "on", "unassisted_share": 33.3}
    visitor.send("corpus_settings", corpus.pk, **left_open | newer)
    visitor.send("corpus_settings", corpus.pk, **left_open | {"licence": "cc0-1.0"})
    assert Corpus.objects.values_list(*newer, "licence").get() == (3, ["DOID"], True, 0.333, "cc0-1.0")


def test_a_box_is_still_unticked_by_whoever_unticks_it(corpus, lead):
    Corpus.objects.update(historical_first=True, namespaces=["SYMP", "DOID"])
    visitor = Visitor(lead)
    form = visitor.form_on("corpus_settings", corpus.pk, holding="licence")
    del form["historical_first"], form["namespaces"]
    visitor.send("corpus_settings", corpus.pk, **form)
    assert Corpus.objects.values_list("historical_first", "namespaces").get() == (False, [])


def test_a_member(corpus, expert):
    visitor = Visitor(make_member(corpus, "site", is_superuser=True))
    left_open = visitor.form_on("member", corpus.pk, expert.pk, holding="role")
    visitor.send("member", corpus.pk, expert.pk, role="annotator")
    visitor.send("member", corpus.pk, expert.pk, **left_open | {"role": "curator"})
    assert expert.memberships.values_list("role", "is_active").get() == ("curator", False)


def test_a_profile(expert):
    visitor = Visitor(expert)
    left_open = visitor.form_on("profile", holding="expertise")
    visitor.send("profile", **left_open | {"expertise": "doctor"})
    visitor.send("profile", **left_open)
    assert User.objects.get(pk=expert.pk).expertise == "doctor"


def test_the_shown_run(corpus, lead):
    run, visitor = Run.objects.create(corpus=corpus, linker="retrieval"), Visitor(lead)
    left_open = visitor.form_on("runs", corpus.pk, holding="run") | {"run": ""}
    visitor.send("show_run", corpus.pk, **left_open | {"run": run.pk})
    visitor.send("show_run", corpus.pk, **left_open)
    assert Corpus.objects.get().shown_run == run


def test_the_guideline(corpus, lead):
    visitor = Visitor(lead)
    left_open = visitor.form_on("edit_guideline", corpus.pk, holding="version")
    visitor.send("edit_guideline", corpus.pk, **left_open | {"text": "Mark each disease."})
    assert visitor.send("edit_guideline", corpus.pk, **left_open).status_code == 302
    assert Corpus.objects.values_list("guideline", "guideline_version").get() == ("Mark each disease.", 2)


def test_boxes_that_two_leads_ticked_are_both_ticked(corpus, lead):
    Corpus.objects.update(namespaces=["DOID", "HP"])
    visitor = Visitor(lead)
    left_open = visitor.form_on("corpus_settings", corpus.pk, holding="licence")
    for ticked in (["DOID", "HP", "SYMP"], ["DOID", "CHEBI"]):
        visitor.send("corpus_settings", corpus.pk, **left_open | {"namespaces": ticked})
    assert sorted(Corpus.objects.get().namespaces) == ["CHEBI", "DOID", "SYMP"]
