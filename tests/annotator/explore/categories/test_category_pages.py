import json
from dataclasses import asdict

import pytest
from django.urls import reverse

from annotator.explore.categories.choices import choices_for
from annotator.explore.categories.contributions import contributions
from annotator.explore.categories.definitions import Definition
from annotator.explore.categories.drafts import after_press
from annotator.models import CategoryVersion, Exposure
from tests.builders import make_passages, suggest
from tests.categories import (
    EPILEPSY,
    HYSTERIA,
    edit_category,
    entries,
    make_category,
    make_nervous_texts,
    nervous_diseases,
)


def form(name, *written, **more):
    return {"name": name, "entries": json.dumps(list(map(asdict, entries(*written)))), **more}


def test_each_entry_shows_what_it_finds_or_takes_out_in_the_text_that_is_counted(corpus, expert):
    make_nervous_texts(corpus)
    make_passages(corpus, "No run has done this nervous debility.")
    category = nervous_diseases(expert, corpus)
    found = contributions(category.entries, corpus.memberships.get(user=expert))
    assert (found.whole.total.hits, list(found.hits.values())) == (6, [4, 1, 1, 2, 1])
    assert (found.names[0].printed.lower(), found.names[0].hits) == ("epilepsy", 2)
    assert sum(name.hits for name in found.names) == 6
    assert found.notes
    assert not Exposure.objects.exists()


def test_links_that_are_hidden_from_a_member_are_in_no_number_and_no_name(client, corpus, expert):
    passages = make_nervous_texts(corpus)
    corpus.unassisted_share = 0.5
    corpus.save()
    corpus.passages.update(draw=0.9)
    corpus.passages.filter(pk=passages[2].pk).update(draw=0.1)
    client.force_login(expert)
    page = client.post(reverse("category_hits", args=[corpus.pk]), form("", EPILEPSY))
    assert page.context["found"].whole.total.hits == 2
    assert "falling" not in page.text
    assert page.context["found"].notes[0] in page.text.replace("&#x27;", "'")


def test_one_press_excludes_a_name_in_all_its_spellings_and_its_plural(corpus, expert):
    forms, run = ["tumour", "tumour", "Tumor", "tumours", "fits"], None
    for passage, printed in zip(make_passages(corpus, *(f"Of {each}." for each in forms)), forms, strict=True):
        run = suggest(passage, {printed: EPILEPSY}, run)
    member, draft = corpus.memberships.get(user=expert), Definition(entries=entries(EPILEPSY))
    draft = after_press(draft, f"exclude name {contributions(draft.entries, member).names[0].forms}")
    assert draft.entries == entries(EPILEPSY, "-tumour", "-tumours")
    assert [name.printed for name in contributions(draft.entries, member).names] == ["fits"]


def test_a_new_category_begins_with_the_search(client, corpus, expert):
    client.force_login(expert)
    queries = ["DOID:1826 OR fit*", "DOID:9471 alone", '"this OR that"', '"fever" milk', "category:00000000", " "]
    page = client.get(reverse("new_category", args=[corpus.pk]), {"q": queries})
    assert page.context["draft"].entries == entries(EPILEPSY, "fit*", "DOID:9471 alone", "this OR that")
    assert len(page.context["problems"]) == 2


def test_anyone_can_copy_a_category_but_not_change_it(client, corpus, expert, teammate, outsider):
    category = nervous_diseases(expert, corpus)
    client.force_login(teammate)
    draft = client.get(reverse("new_category", args=[corpus.pk]), {"q": category.pinned_text}).context["draft"]
    assert draft == Definition("Nervous diseases (2)", category.note, category.entries)
    sent = form("Taken", "fits", seen=category.version_id)
    for user, status in ((teammate, 403), (outsider, 404)):
        client.force_login(user)
        for route in ("edit_category", "remove_category", "bring_back_category"):
            assert client.post(reverse(route, args=[corpus.pk, category.key]), sent).status_code == status
    assert CategoryVersion.objects.count() == 1


def test_a_tab_left_open_shows_both_edits_before_it_saves(client, corpus, expert, curator):
    first = make_category(expert, corpus, "Fits", EPILEPSY)
    second = edit_category(curator, first, HYSTERIA)
    client.force_login(expert)
    address = reverse("edit_category", args=[corpus.pk, first.key])
    page = client.post(address, form("Fits", EPILEPSY, "turns", seen=first.version_id))
    assert "They included conversion disorder" in page.text
    assert first.history().current().get() == second
    client.post(address, {"name": "Fits", "entries": page.context["entries_json"], "seen": page.context["seen"]})
    assert first.history().current().get().entries == entries(EPILEPSY, HYSTERIA, "turns")


def test_an_earlier_version_is_shown_and_brought_back(client, corpus, expert):
    first = make_category(expert, corpus, "Fits", EPILEPSY, note="<b>First</b>")
    second = edit_category(expert, first, "turns", note="Second")
    client.force_login(expert)
    page = client.get(reverse("category", args=[corpus.pk, first.reference]))
    assert "&lt;b&gt;First" in page.text
    assert "expert changed the note; included “turns”." in page.text
    client.post(reverse("bring_back_category", args=[corpus.pk, first.reference]), {"seen": second.version_id})
    third = first.history().current().get()
    assert (third.number, Definition.of(third)) == (3, Definition.of(first))


def test_a_refused_save_keeps_what_was_typed(client, corpus, expert):
    client.force_login(expert)
    page = client.post(reverse("new_category", args=[corpus.pk]), form("DOID:4", "fits", note="Why"))
    assert page.context["draft"] == Definition("DOID:4", "Why", entries("fits"))
    assert "would be taken for an id" in page.text


def test_words_that_were_left_in_the_box_are_pointed_out(client, corpus, expert):
    client.force_login(expert)
    page = client.post(reverse("new_category", args=[corpus.pk]), form("Fits", "fits", find="turns"), follow=True)
    assert "“turns” stood in the box" in page.text


@pytest.mark.parametrize("sent", ["{", "[1]", "[{}]", '[{"term": "a\\u0000"}]', '[{"term": "a", "concept": "b"}]'])
def test_a_damaged_form_is_refused(client, corpus, expert, sent):
    client.force_login(expert)
    assert client.post(reverse("category_draft", args=[corpus.pk]), {"entries": sent}).status_code == 400


def test_the_box_offers_period_names_and_typed_lists(corpus):
    assert choices_for("phthisis", corpus).concepts[0].concept.label.endswith("tuberculosis")
    assert choices_for('fits, turn*; "fever, low" OR vapours,', corpus).terms == [
        "fits",
        "turn*",
        "fever, low",
        "vapours",
    ]
    assert choices_for("DOID:399", corpus).terms == []
    assert "only at the end of a word" in choices_for("*itis", corpus).problem
