"""Another system's predictions, kept as a run so that they are shown and scored like a linker's."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence

from django.db import transaction

from annotator import vocabulary
from annotator.exchange.annotations.concepts import resolve_concepts
from annotator.formats.report import Report
from annotator.models import AnnotationImport, Corpus, Passage, Run, Suggestion
from annotator.runs.names import check_run_name
from annotator.runs.suggestions import store_suggestions
from linking.records import LinkedPassage
from linking.spans import Prediction


def external_run(
    corpus: Corpus, name: str, namespaces: Sequence[str] = (), annotation_import: AnnotationImport | None = None
) -> Run:
    """The run of the system that has this name, made if need be. It is scored only on `namespaces`, if any."""
    name = check_run_name(name)
    release = vocabulary.current_release().digest
    defaults = {"linker": name, "is_external": True, "namespaces": list(namespaces), "release": release}
    defaults["annotation_import"] = annotation_import
    return corpus.runs.get_or_create(fingerprint=external_fingerprint(name), defaults=defaults)[0]


def external_fingerprint(name: str) -> str:
    return hashlib.sha256(f"external\n{name.strip()}".encode()).hexdigest()


@transaction.atomic
def store_predictions(
    run: Run,
    predictions: Mapping[Passage, Iterable[Prediction]],
    report: Report,
    hold: bool = False,
    annotation_import: AnnotationImport | None = None,
    dropped: Mapping[int, Sequence[Prediction]] | None = None,
) -> None:
    """Keep each passage's predictions, all or none; an empty list says that the system found nothing there.

    A passage that the run has done already stays as it is. Give a few hundred passages at a time.
    `dropped` has the candidates that the run did not suggest, by the passage's id.
    """
    Run.objects.select_for_update().get(pk=run.pk)  # makes a second writer to this run wait
    release = vocabulary.current_release()
    stored = _stored_keys(run, predictions)
    new = []
    for passage, given in predictions.items():
        found = [resolve_concepts(prediction, release, report) for prediction in given]
        by_key = {(*prediction.offsets, prediction.concept): prediction for prediction in found}
        if passage.pk not in stored:
            composite = sum(len(prediction.concepts) > 1 for prediction in found)
            report.left_out["predictions that repeat another"] += len(found) - len(by_key)
            report.changed["predictions with several concepts, given the first"] += composite
            candidates = tuple((dropped or {}).get(passage.pk, ()))
            new.append(LinkedPassage(passage.pk, tuple(by_key.values()), dropped=candidates))
        elif stored[passage.pk] != by_key.keys():
            report.left_out["passages for which the run has other predictions already (name a new run)"] += 1
    report.done["suggestions"] += store_suggestions(run, new, hold=hold and not run.is_external)
    if annotation_import:
        run.coverage.filter(passage__in=[each.id for each in new]).update(annotation_import=annotation_import)


def _stored_keys(run: Run, passages: Collection[Passage]) -> dict[int, set[tuple[int, int, str]]]:
    """The start, end and concept of the run's suggestions, for each of these passages that it has done."""
    done = run.coverage.filter(passage__in=passages).values_list("passage", flat=True)
    keys: dict[int, set[tuple[int, int, str]]] = {pk: set() for pk in done}
    rows = Suggestion.objects.filter(passage__in=keys, run=run)
    for pk, start, end, concept in rows.values_list("passage", "start", "end", "concept"):
        keys[pk].add((start, end, concept))
    return keys
