"""Another system's predictions, kept as a run so that they are shown and scored like a linker's."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction

from annotator import vocabulary
from annotator.exchange.annotations.resolving import Resolver
from annotator.formats.annotations.records import Prediction
from annotator.formats.annotations.tally import Tally
from annotator.models import Corpus, Coverage, Passage, Run, Suggestion
from ontology.errors import InputError

NAME_LIMIT = 100


def external_run(corpus: Corpus, name: str, namespaces: Sequence[str] = ()) -> Run:
    """The run of the system that has this name, made if need be. It is scored only on `namespaces`, if any."""
    name = check_run_name(name)
    facts = {"linker": name, "is_external": True, "namespaces": list(namespaces)}
    defaults = {**facts, "release": vocabulary.current_release().digest}
    return corpus.runs.get_or_create(fingerprint=external_fingerprint(name), defaults=defaults)[0]


def external_fingerprint(name: str) -> str:
    return hashlib.sha256(f"external\n{name.strip()}".encode()).hexdigest()


def check_run_name(name: str) -> str:
    name = name.strip()
    if not name or len(name) > NAME_LIMIT or not name.isprintable():
        raise InputError(f"A run needs a name of 1 to {NAME_LIMIT} printable characters.")
    return name


@transaction.atomic
def store_predictions(run: Run, predictions: Mapping[Passage, Iterable[Prediction]], tally: Tally) -> None:
    """Keep each passage's predictions, all or none; an empty list says that the system found nothing there.

    A passage that the run has done already stays as it is. Give a few hundred passages at a time.
    """
    Run.objects.select_for_update().get(pk=run.pk)  # makes a second writer to this run wait
    resolver = Resolver(vocabulary.current_release(), tally)
    done: dict[int, set[tuple[int, int, str]]] = {
        pk: set() for pk in run.coverage.filter(passage__in=predictions).values_list("passage", flat=True)
    }
    for pk, start, end, concept in Suggestion.objects.filter(passage__in=done, run=run).values_list(
        "passage", "start", "end", "concept"
    ):
        done[pk].add((start, end, concept))
    suggestions: list[Suggestion] = []
    for passage, given in predictions.items():
        if passage.corpus_id != run.corpus_id:
            raise InputError(f"{passage} is not in the run's corpus.")
        found = [resolver.resolved(prediction) for prediction in given]
        by_key = {(*prediction.span, prediction.concept): prediction for prediction in found}
        if passage.pk not in done:
            tally.left_out["predictions that repeat another"] += len(found) - len(by_key)
            tally.changed["predictions with several concepts, given the first"] += sum(
                bool(p.concepts[1:]) for p in found
            )
            suggestions += [_suggestion(run, passage, prediction) for prediction in by_key.values()]
        elif done[passage.pk] != by_key.keys():
            tally.left_out["passages for which the run has other predictions already (name a new run)"] += 1
    Coverage.objects.bulk_create(Coverage(run=run, passage=p) for p in predictions if p.pk not in done)
    Suggestion.objects.bulk_create(suggestions)
    tally.done["suggestions"] += len(suggestions)


def _suggestion(run: Run, passage: Passage, prediction: Prediction) -> Suggestion:
    passage.check_quote(prediction.start, prediction.end, prediction.text)
    values = prediction.model_dump(mode="json", exclude={"concepts", "release", "unsure", "comment", "type"})
    return Suggestion(run=run, passage=passage, concept=prediction.concept, **values)
