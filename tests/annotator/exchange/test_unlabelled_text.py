"""Text that a file leaves unlabelled, and spans that it leaves unsure, are no facts anywhere on the site."""

import json

import pytest

from annotator.annotating.help import assist
from annotator.curation.dispute_detail import DisputeDetail
from annotator.explore.unmatched import unmatched_terms
from annotator.gold.votes import votes_for_curator
from annotator.models import Corpus, OntologyRelease, Passage, Role, Suggestion
from ontology.release import build_release
from tests.annotator.exchange.commands import annotations, import_files
from tests.annotator.metrics.test_imported_gold import ARTICLE, COORDINATED, DISCONTINUOUS, article, written
from tests.builders import make_member, read

pytestmark = pytest.mark.usefixtures("site")


def test_only_its_labels_count_as_annotations(tmp_path):
    assert import_files(article(tmp_path))["counts"]["annotations"] == 1


def test_an_article_that_was_stored_as_read_throughout_is_left_alone(tmp_path):
    import_files(article(tmp_path, (0, len(ARTICLE))))
    import_files(article(tmp_path))
    assert annotations("text") == [("measles",)]


def test_it_is_no_prediction(tmp_path):
    import_files(article(tmp_path), "--run", "rival")
    assert [suggestion.text for suggestion in Suggestion.objects.all()] == ["measles"]


def test_it_is_no_term_that_lacks_a_concept(tmp_path):
    written(tmp_path / "a.txt", COORDINATED)
    import_files(article(tmp_path), written(tmp_path / "a.ann", DISCONTINUOUS["a.ann"]))
    member = make_member(Corpus.objects.get(), "lead", Role.LEAD).memberships.get()
    assert unmatched_terms(member) == []


def test_it_is_not_shown_as_anothers_span(tmp_path):
    import_files(article(tmp_path))
    Corpus.objects.update(unassisted_share=0)
    expert = make_member(Corpus.objects.get(), "expert")
    assert assist(expert, Passage.objects.get(), proposals=False).others_spans == ((20, 27),)


def test_it_stays_unknown_when_a_curator_accepts_it(tmp_path, site):
    import_files(article(tmp_path))
    corpus, passage = Corpus.objects.get(), Passage.objects.get()
    read(make_member(corpus, "expert"), passage)
    votes = votes_for_curator(make_member(corpus, "lead", Role.LEAD), passage)
    (mention,) = DisputeDetail(votes, votes.result_at(0), site).options[0].spans
    assert mention.span.unsure


def test_an_optional_label_is_unsure(tmp_path):
    label = {"start": 0, "end": 4, "concepts": [], "optional": True, "unsure": False}
    import_files(written(tmp_path / "a.jsonl", json.dumps({"text": "gout", "mentions": [label]})))
    assert annotations("unsure") == [(True,)]


def test_an_alternative_id_of_two_concepts_accepts_both(tmp_path, settings):
    terms = "".join(f"\n[Term]\nid: MESH:D00000{n}\nname: disease {n}\nalt_id: OMIM:7\n" for n in (1, 2))
    release = build_release(
        written(tmp_path / "a.obo", f"format-version: 1.2\n{terms}"), settings.DATA_DIR / "releases"
    )
    OntologyRelease.objects.record(release).activate()
    import_files(written(tmp_path / "a.txt", "1|t|gout\n1\t0\t4\tgout\tDisease\tOMIM:7\n"))
    ((concept, others),) = annotations("concept", "other_concepts")
    assert {concept, *others} == {"MESH:D000001", "MESH:D000002"}
