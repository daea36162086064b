import pytest
from django.urls import reverse

from annotator.accounts.members import change_membership
from annotator.annotating import actions
from annotator.annotating.assignments import assign, documents_short_of_readers, set_languages, take_back
from annotator.annotating.queue import in_queue_order, next_passage
from annotator.corpora.details.values import changing_details
from annotator.corpora.filters import NO_LANGUAGE
from annotator.models import Assignment, Corpus, Passage, Role
from tests.annotator.annotating.test_queue import work_through
from tests.builders import annotate, make_corpus, make_member, make_passages, read
from tests.commands import run
from tests.visiting import Visitor, table


@pytest.fixture
def passages(corpus):
    """Two each in a.txt, of no stated language, b.txt in French and c.txt in German."""
    languages = {"a.txt": "", "b.txt": "fr", "c.txt": "de"}
    return [
        p for name, code in languages.items() for p in make_passages(corpus, "Gout.", "Two.", name=name, language=code)
    ]


@pytest.fixture
def third(corpus):
    return make_member(corpus, "third")


def give(corpus, name, *users, action=assign):
    return action(corpus, corpus.documents.filter(name=name), list(corpus.memberships.filter(user__in=users)))


def short_of_readers(corpus):
    return sorted(documents_short_of_readers(corpus).values_list("name", flat=True))


def test_an_assigned_document_comes_first_and_goes_to_nobody_else(corpus, passages, expert, teammate, third):
    give(corpus, "c.txt", expert, teammate)
    assert [passage.number for passage in in_queue_order(Passage.objects.all())] == [5, 6, 1, 2, 3, 4]
    assert work_through(third, corpus) == [1, 2, 3, 4]
    assert work_through(expert, corpus) == [5, 6, 1, 2, 3, 4]
    assert work_through(teammate, corpus) == [5, 6]


def test_others_supply_only_the_readings_that_the_assignees_cannot(corpus, passages, expert, teammate, third):
    give(corpus, "a.txt", expert)
    assert [next_passage(user, corpus).number for user in (expert, teammate, third)] == [1, 1, 3]
    assert work_through(teammate, corpus)[:2] == [1, 2]
    assert not {1, 2} & set(work_through(third, corpus))
    assert work_through(expert, corpus) == [1, 2]


def test_more_assignees_than_readings_share_the_work(corpus, passages, expert, teammate, third):
    give(corpus, "c.txt", expert, teammate, third)
    assert [next_passage(user, corpus).number for user in (expert, teammate, third)] == [5, 5, 6]


def test_a_new_assignment_comes_before_the_rest_of_another_document_and_next_never_circles(corpus, passages, expert):
    passage = next_passage(expert, corpus)
    give(corpus, "c.txt", expert)
    assert [(passage := next_passage(expert, corpus, passage)).number for _ in range(6)] == [5, 6, 1, 2, 3, 4]


@pytest.mark.parametrize("how", ["taken back", "deactivated", "only curates", "skipped"])
def test_readings_that_an_assignee_will_not_supply_return_behind_the_bookmark(
    corpus, passages, expert, curator, third, lead, how
):
    give(corpus, "a.txt", expert, curator)
    assert work_through(third, corpus) == [3, 4, 5, 6]
    member = corpus.memberships.get(user=curator)
    if how == "taken back":
        give(corpus, "a.txt", curator, action=take_back)
    elif how == "deactivated":
        change_membership(lead, member, is_active=False)
    elif how == "only curates":
        member.take_passages(False)
    else:
        actions.set_status(curator, passages[1], "skipped", "unreadable")
    assert work_through(third, corpus) == ([2] if how == "skipped" else [1, 2])


@pytest.mark.parametrize("worked", [False, True])
def test_a_claim_on_a_reassigned_document_lasts_only_with_work_in_it(corpus, passages, expert, teammate, third, worked):
    first = next_passage(third, corpus)
    if worked:
        annotate(third, first, "Gout", "")
    give(corpus, "a.txt", expert, teammate)
    assert work_through(third, corpus) == ([1] if worked else []) + [3, 4, 5, 6]


def test_a_member_gets_the_languages_they_read_and_what_is_assigned_to_them(corpus, passages, expert):
    set_languages(expert, ["de"])
    assert work_through(expert, corpus) == [1, 2, 5, 6]
    give(corpus, "b.txt", expert)
    assert next_passage(expert, corpus).number == 3
    give(corpus, "b.txt", expert, action=take_back)
    assert next_passage(expert, corpus) is None


def test_a_language_added_on_the_profile_brings_back_what_was_passed_over(corpus, passages, expert):
    visitor = Visitor(expert)
    visitor.send("profile", expertise="other", languages=["de"])
    assert work_through(expert, corpus) == [1, 2, 5, 6]
    assert "does not list: French." in visitor.open("resume", corpus.pk).text
    assert visitor.send("profile", expertise="other", languages=["xx"]).status_code == 200
    visitor.send("profile", expertise="other", languages=["de", "fr"])
    assert work_through(expert, corpus) == [3, 4]


def test_a_document_whose_language_is_put_right_returns_behind_the_bookmark(corpus, passages, expert):
    set_languages(expert, ["de"])
    assert work_through(expert, corpus) == [1, 2, 5, 6]
    with changing_details(document := passages[2].document):
        document.language = "de"
    assert work_through(expert, corpus) == [3, 4]


@pytest.mark.parametrize("flags", [[], ["--purge"]])
def test_a_removed_document_leaves_its_assignees_queue_and_their_count(corpus, passages, expert, lead, flags):
    give(corpus, "c.txt", expert)
    next_passage(expert, corpus)
    run("remove", corpus.name, "--document", "c.txt", "--yes", *flags)
    assert work_through(expert, corpus) == [1, 2, 3, 4]
    assert table(Visitor(lead).open("assignments", corpus.pk), "(//table)[2]")[0][2] == "0"


def test_an_empty_queue_says_why(corpus, expert, teammate, third):
    def told():
        page = Visitor(third).open("resume", corpus.pk).text
        return [words for words in ("assigned to other", "Others are reading", "has its readings") if words in page]

    (passage,) = make_passages(corpus, "One.", name="a.txt")
    give(corpus, "a.txt", expert, teammate)
    assert told() == ["assigned to other"]
    give(corpus, "a.txt", expert, teammate, action=take_back)
    for user in (expert, teammate):
        next_passage(user, corpus)
    assert told() == ["Others are reading"]
    for user in (expert, teammate):
        read(user, passage)
    assert told() == ["has its readings"]


def test_everyone_gets_all_of_the_sample_corpus(site):
    sample = make_corpus("Sample", is_sample=True, readings_required=1)
    make_passages(sample, "One.", name="a.txt", language="fr")
    first, second = make_member(sample, "first"), make_member(sample, "second", languages=["de"])
    give(sample, "a.txt", first)
    assert work_through(second, sample) == [1] and short_of_readers(sample) == []


def test_a_curator_is_blind_to_whatever_a_reassignment_could_give_them(
    corpus, passages, expert, teammate, curator, lead
):
    set_languages(curator, ["sv"])
    give(corpus, "a.txt", expert, teammate)
    for passage in passages:
        read(expert, passage)
    assert not Passage.objects.labels_visible_to(curator).exists()
    give(corpus, "b.txt", curator, lead)
    assert not Passage.objects.labels_visible_to(lead).exists()
    first, second = (read(user, next_passage(user, corpus)) for user in (curator, lead))
    assert (first.passage.number, first.is_assisted) == (3, False)
    assert (second.passage.number, second.is_assisted) == (4, True)  # the lead had no queue until then


def test_documents_that_too_few_can_read_are_found(corpus, passages, expert, teammate, third, lead):
    assert short_of_readers(corpus) == []
    set_languages(expert, ["fr"])
    set_languages(teammate, ["fr"])
    assert short_of_readers(corpus) == ["c.txt"]
    give(corpus, "c.txt", expert)
    assert short_of_readers(corpus) == []
    for passage in passages[4:]:
        read(third, passage)
    change_membership(lead, corpus.memberships.get(user=third), is_active=False)
    assert short_of_readers(corpus) == []  # their readings still count
    change_membership(lead, corpus.memberships.get(user=expert), is_active=False)
    assert short_of_readers(corpus) == ["a.txt", "b.txt", "c.txt"]
    Passage.objects.filter(number__lte=2).update(is_excluded=True)
    Corpus.objects.update(readings_required=1)
    corpus.refresh_from_db()
    assert short_of_readers(corpus) == []


def test_a_lead_assigns_all_that_a_filter_finds_and_takes_some_back(corpus, passages, expert, lead):
    visitor, address = Visitor(lead), reverse("assignments", args=[corpus.pk])
    member = corpus.memberships.get(user=expert).pk
    for _ in range(2):
        visitor.post(f"{address}?language={NO_LANGUAGE}", {"all": 1, "members": member})
    visitor.post(f"{address}?readers=nobody", {"all": 2, "members": member})
    visitor.post(address, {"documents": passages[2].document_id, "members": member, "take_back": "yes"})
    rows = table(visitor.get(address), "(//table)[1]")
    assert [row[1] for row in rows] == ["expert too few readers", "Nobody too few readers", "expert too few readers"]
    assert len(table(visitor.get(address, {"readers": expert.pk}), "(//table)[1]")) == 2


def test_a_wrong_or_outdated_choice_assigns_nothing_and_says_why(corpus, passages, expert, lead, outsider):
    visitor, address = Visitor(lead), reverse("assignments", args=[corpus.pk])
    member, stranger = (user.memberships.get().pk for user in (expert, outsider))
    (foreign,) = make_passages(outsider.memberships.get().corpus, "One.")
    for query, sent, message in [
        ("", {"members": member}, "at least one document"),
        ("", {"all": 3}, "at least one member"),
        ("", {"all": 2, "members": member}, "list has changed"),
        ("?year=x", {"all": 3, "members": member}, "list has changed"),
        ("", {"all": 3, "members": stranger}, "can no longer be given"),
        ("", {"documents": foreign.document_id, "members": member}, "no longer in the corpus"),
        ("", {"documents": 10**30, "members": member}, "no longer in the corpus"),
    ]:
        assert message in visitor.post(address + query, sent).text
    assert not Assignment.objects.exists()


def test_only_a_lead_assigns_or_sets_anothers_languages(corpus, passages, expert, lead, outsider):
    curator, member = make_member(corpus, "curator", Role.CURATOR), corpus.memberships.get(user=expert).pk
    for user, status in ((curator, 403), (outsider, 404), (lead, 302)):
        assert not Assignment.objects.exists()
        assert Visitor(user).send("assignments", corpus.pk, all=3, members=member).status_code == status
        assert Visitor(user).send("member_languages", corpus.pk, expert.pk, languages="fr").status_code == status
    assert Visitor(lead).send("member_languages", corpus.pk, outsider.pk, languages="fr").status_code == 404
    expert.refresh_from_db()
    assert expert.languages == ["fr"]
