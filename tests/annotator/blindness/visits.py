"""Every route of the URL configuration, with the values that aim it at the planted labels."""

import itertools
import json
import uuid
from typing import NamedTuple
from urllib.parse import urlencode

from django.urls import URLResolver, get_resolver, reverse
from django.utils.regex_helper import normalize

from annotator import vocabulary
from annotator.counting.parameters import TIERS
from annotator.explore.page.parts import PARTS
from annotator.formats.annotations.registry import FORMATS
from annotator.models import (
    Annotation,
    AnnotationImport,
    Correction,
    Job,
    Notice,
    Reading,
    Removal,
    Reply,
    Suggestion,
    TermDecision,
    Token,
    UnplacedWork,
)
from annotator.models.questions import comment_digest
from tests.annotator.blindness.world import ASTHMA, CONCEPTS, DROPPED, MEASLES, QUEUED, TEXT, TUBERCULOSIS, WORDS


class Visit(NamedTuple):
    route: str
    address: str
    method: str = "GET"
    body: str = ""  # JSON, or else a form


def routes(resolver=None, prefix="", parameters=()):
    """Each route's name, and the names of its parameters."""
    for entry in (resolver or get_resolver()).url_patterns:
        named = (*parameters, *entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            yield from routes(entry, prefix + (f"{entry.namespace}:" if entry.namespace else ""), named)
        elif entry.name != "no_such_route":
            yield prefix + (entry.name or normalize(entry.pattern.regex.pattern)[0][0]), named


def visits(world):
    """A route with a parameter that is not known here fails the test, until it is given values."""
    queries, bodies = _queries(world), _bodies(world)
    found = list(routes())
    assert set(queries) | set(bodies) <= {name for name, _ in found}
    values = _values(world)
    for name, parameters in found:
        kind = name.removeprefix("api:").partition("-")[0]
        for chosen in itertools.product(*(values[kind if each == "pk" else each] for each in parameters)):
            address = (
                "/" + name if name == "health" else reverse(name, kwargs=dict(zip(parameters, chosen, strict=True)))
            )
            yield Visit(name, address)
            for query in queries.get(name, ()):
                yield Visit(name, f"{address}?{urlencode(query)}")
            for method, body in bodies.get(name, ()):
                yield Visit(name, address, method, body)


def _values(world):
    passages, theirs = world.passages.values(), {"user__in": world.rivals}
    suggestions = list(Suggestion.objects.values_list("pk", flat=True))
    corpus, documents, runs = [world.corpus.pk], [world.corpus.documents.get().pk], [world.run.pk]
    imports, removals = (list(model.objects.values_list("pk", flat=True)) for model in (AnnotationImport, Removal))
    pages = {
        "corpus_id": corpus,
        "document_id": documents,
        "number": [passage.number for passage in passages],
        "at": [4],
        "run_id": runs,
        "suggestion_id": suggestions,
        "concept_id": CONCEPTS,
        "name": list(WORDS),
        "user_id": [world.rivals[0].pk],
        "job_id": list(Job.objects.values_list("pk", flat=True)),
        "annotation_id": list(Annotation.objects.filter(text__in=WORDS, **theirs).values_list("pk", flat=True)),
        "reply_id": list(Reply.objects.values_list("pk", flat=True)),
        "notice_id": list(Notice.objects.values_list("pk", flat=True)),
        "correction_id": list(Correction.objects.values_list("pk", flat=True)),
        "work_id": list(UnplacedWork.objects.values_list("pk", flat=True)),
        "digest": [vocabulary.current_release().digest],
        "key": ["passages", "errors"],
        **dict.fromkeys(["version", "link_id"], (1,)),
        "token_id": list(Token.objects.values_list("pk", flat=True)) or [1],
        "token": ["unknown"],
        "import_id": imports,
        "removal_id": removals,
        "decision_key": list(TermDecision.objects.filter(text=TEXT).values_list("key", flat=True)),
        "part": list(PARTS),
        "file_format": ["svg"],
        "ticket": ["unknown"],
        "sheet_id": [1],
        "reference": [version.key for version in world.corpus.category_versions.all()],
        "sample_id": list(world.corpus.count_samples.values_list("pk", flat=True)),
    }
    return pages | {  # the API's, by the kind of row
        "corpus": corpus,
        "document": documents,
        "passage": [passage.pk for passage in passages],
        "annotation": list(
            Annotation.objects.filter(text__in=WORDS, user=world.rivals[0]).values_list("pk", flat=True)
        ),
        "reading": list(Reading.objects.filter(**theirs).values_list("pk", flat=True)),
        "suggestion": suggestions,
        "run": runs,
        "count_sample": pages["sample_id"],
        "term_decision": list(TermDecision.objects.values_list("pk", flat=True)),
        "concept": [MEASLES],
        "category": list(world.corpus.category_versions.values_list("pk", flat=True)),
        "import": imports,
        "removal": removals,
    }


def _exports(world):
    """Each format, of all the work, of one annotator's, of the run's and of the checked tier."""
    whose = [{}, {"annotator": world.rivals[0].username}, {"run": world.run.pk}, {"checked": "true"}]
    return [{"format": name, "comments": "true", **choice} for name in FORMATS for choice in whose]


def _queries(world):
    run, concepts = world.run.pk, [{"concept": concept} for concept in (*CONCEPTS, "none")]
    # Gold is a hint for its term elsewhere, by design, so nobody searches for "goldword".
    searches = [{"q": word, "words": word, "passage": 1} for word in WORDS if word != "goldword"]
    dropped = {"source": "dropped", "suggested": ASTHMA}
    diseases = " OR ".join(concept for concept in CONCEPTS if concept != DROPPED)
    by_tier = [{"q": diseases, "tier": tier, "names": "on"} for tier in TIERS]
    category = world.corpus.category_versions.get().query_text
    counted = [*by_tier, {"q": category}, {"q": "the", "with": TUBERCULOSIS}]
    explored = [*by_tier, {"q": TUBERCULOSIS}, {"q": "aloneword"}]
    return {
        "document": [{"suggestions": "on"}, {"checked": "on"}, {"gold": "on"}],
        "review": [{"state": "all"}, {"q": "word"}, {"state": "all", "found": "dropped"}],
        "review_next": [{"state": "all"}, {"state": "all", "found": "dropped"}],
        "review_names": [{"add": "of"}, dropped | {"term": TEXT}],
        "review_differences": [{"kept": "on"}],
        "passage": [{"read": ""}],
        "curate": [{"choose": "0-20"}, {"split": "0-20"}],
        "assignments": [{"readers": choice} for choice in ("few", "nobody", world.rivals[0].pk)],
        "review_sheet_download": [{"format": "csv", "state": "all", "found": found} for found in ("", "dropped")],
        "exclusions": [{"kind": "heading"}, {"state": "put_back"}],
        "resume": [{"shown": 1}],
        "remove_documents": [{"all_up_to": 10**6}],
        "explore": [*explored, {"q": category}, {"q": DROPPED}, {"typed": "the"}, {"q": "the", "tier": "none"}],
        "explore_part": [*explored, {"listed": "names"}, {"flagged": "on"}, {"containing": "word", "tier": "gold"}],
        "explore_completions": [{"typed": "measl"}, {"typed": "word"}],
        "explore_passage": [{"start": 0, "end": 3}],
        "my_annotations": [{"concept": MEASLES}],
        "explore_figure": by_tier,
        "explore_table": counted,
        "explore_names": by_tier,
        "explore_lines": counted,
        "new_category": [{"q": TUBERCULOSIS}],
        "category_choices": [{"find": word} for word in ("measles", "agreedword")],
        "passage_work": [{"proposals": ""}],
        "passage_repeats": [{"start": 0, "end": 3, "show": "", "concept": MEASLES}],
        "annotate_search": searches,
        "annotate_concept": [{"q": MEASLES}],
        "review_name": [
            *({"add": word} for word in ("the", "and", TEXT, *WORDS)),
            *({"term": word, "suggested": TUBERCULOSIS} for word in WORDS),
            dropped | {"term": TEXT},
            dropped | {"term": TEXT, "before": "alonewordc of"},
        ],
        "review_passage": [{"start": 0, "end": 3}],
        "go_to_number": [{"number": 2}],
        "next_passage": [{"after": 1}],
        "disputes": [{"state": name} for name in ("settled", "reopened")],
        "member": [{"show": "differences"}],
        "questions": [{"list": name} for name in ("answered", "removed", "imported")],
        "corrections": [{"dismissed": ""}],
        "correction": [{"take-back": ""}],
        "dispute_concepts": [{"q": "arguedword"}],
        "metrics_passages": [
            *({"of": "standing", "standing": standing} for standing in ("gold", "disputed", "waiting")),
            {"of": "agreement", "figure": "link_f1"},
            *({"of": of, "run": run, "against": "readings", "figure": "full_f1"} for of in ("run", "ceiling")),
            {"of": "answers", "run": run, "figure": "acceptance_rate"},
        ],
        "api:annotation-list": [{"removed": "true"}, {"annotator": "doctor"}, *concepts],
        "api:name-list": [{"corpus": world.corpus.pk, "state": "all"}],
        "api:concordance-list": [
            *({"corpus": world.corpus.pk, "text": word, "source": "added"} for word in ("the", *WORDS)),
            *({"corpus": world.corpus.pk, "text": word, "suggested": TUBERCULOSIS} for word in WORDS),
            dropped | {"corpus": world.corpus.pk, "text": TEXT},
        ],
        "api:checked_link-list": [{"corpus": world.corpus.pk}],
        "api:corpus-counts": counted,
        "api:gold-list": concepts,
        "api:suggestion-list": [{"run": run}, {"min_confidence": 0.8}],
        "api:passage-list": [{"standing": "gold"}, {"standing": "disputed"}],
        "api:concept-list": [{"q": "agreedword"}],
        "api:corpus-export": _exports(world),
    }


def _bodies(world):
    """A refusal or a conflict may quote what stood in the way, so some of these aim at another's annotation."""
    passage = world.passages["agreedword"]
    theirs = passage.annotations.get(user=world.rivals[0], text="agreedword")
    span = {"start": theirs.start, "end": theirs.end, "text": theirs.text, "concept": TUBERCULOSIS}
    change = {"id": str(uuid.UUID(int=1)), "kind": "annotation", "passage": passage.pk, "before": {}}
    changes = [change | {"state": span | {"id": str(theirs.pk)}}]
    sent = {
        "changes": [("POST", {"account": "viewer", "changes": changes})],
        "api:annotation-list": [("POST", span | {"id": str(theirs.pk), "passage": passage.pk})],
        "api:annotation-detail": [("PATCH", {"revision": 0})],
        "api:document-detail": [("PATCH", {})],
        "api:passage-detail": [("PATCH", {})],
        "api:category-restore": [("POST", {"version": world.corpus.category_versions.get().version_id})],
        "api:count_sample-list": [("POST", {"corpus": world.corpus.pk, "query": TUBERCULOSIS})],
        "api:count_sample-detail": [("PATCH", {"size": 100})],
        "api:link-list": [("POST", {"text": world.passages["aloneword"].text})],
    }
    sent |= {f"api:{kind}-detail": [("DELETE", {})] for kind in ("corpus", "document", "run", "import", "removal")}
    forms = {
        # The page calls what the API does, which is asked for every format.
        "export": [
            {"format": "jsonl"},
            {"format": "csv", "whose": "checked"},
            {"format": "hf", "comments": "true"},
            {"format": "csv", "whose": "annotator:doctor"},
        ],
        "document_details": [{"date": "no date"}],
        "passage_details": [{"new_name": "speaker"}],
        "dispute": [{"seen": "stale"}],
        "correct_passage": [
            {"passage": world.passages[word].pk, "text": world.passages[word].text.replace(f"{word}b", "ague")}
            for word in ("waitword", "goldword")
        ],
        "correction": [{}],
        "curate": [{"seen": "stale", "row": 1, "new-1-offsets": "4-12"}, {"seen": "stale", "take_back": 0}],
        "answer_question": [{"seen": comment_digest(QUEUED), "text": "Yes."}],
        "change_reply": [{"withdraw": ""}],
        "settle_change": [{"concept": DROPPED, "replacement": MEASLES}],
        "settle_term": [{"seen": "stale"}],
        "answer_contradiction": [
            {"passage": each.number, "digest": "stale", "action": "keep"} for each in world.passages.values()
        ],
        "end_practice": [{}],
        "category_hits": [
            {"entries": json.dumps(each.stored_entries)} for each in world.corpus.category_versions.all()
        ],
        "category_draft": [{"press": f"include concept {MEASLES}"}],
        "draw_count_sample": [{}],
        "change_count_sample": [{"size": 100}, {"stop": ""}],
    }
    return {name: [(method, json.dumps(body)) for method, body in each] for name, each in sent.items()} | {
        name: [("POST", urlencode(form)) for form in each] for name, each in forms.items()
    }
