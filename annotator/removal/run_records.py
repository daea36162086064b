"""What the runs that stay say of removed work: names learned from its gold alone, and its documents' names."""

from django.db.models import Q, QuerySet

from annotator.models import Annotation, Corpus, GoldMention, Removal, Run
from annotator.models.spans import term_of
from annotator.removal.holders import holder_of, remember


def take_out_of_runs(removal: Removal) -> None:
    """Call once the work has gone."""
    corpus = removal.corpus
    runs = Run.objects.filter(Q(corpus=corpus) | Q(corpus__held_for__corpus=corpus)).exclude(corpus=removal.holder)
    _take_out_learned_names(removal, runs.filter(parameters__has_key="learned"))
    _take_out_document_names(removal, runs.filter(part__contains=" of "))


def put_back_into_runs(removal: Removal) -> None:
    taken = removal.state.get("learned", {})
    for run in Run.objects.filter(pk__in=taken):
        for place, name in taken[str(run.pk)]:
            run.parameters["learned"].insert(place, name)
        run.save(update_fields=["parameters"])
    for pk, part in removal.state.get("run_parts", {}).items():
        Run.objects.filter(pk=pk, part=part.partition(" of ")[0]).update(part=part)
    remember(removal, learned={}, run_parts={})


def split_run_records(removal: Removal, part: Removal) -> None:
    """Give to a part that was set apart what none of the removal's remaining documents holds. Nothing is saved."""
    rest = holder_of(removal)
    part.state["learned"], part.state["run_parts"] = {}, {}
    for run, names in removal.state.get("learned", {}).items():
        taken = [[place, name] for place, name in names if not rest.passages.filter(text__contains=name["name"])[:1]]
        part.state["learned"][run] = taken
        names[:] = [name for name in names if name not in taken]
    for run, words in list(removal.state.get("run_parts", {}).items()):
        if _names_a_document(words, part):
            part.state["run_parts"][run] = removal.state["run_parts"].pop(run)


def _take_out_learned_names(removal: Removal, runs: QuerySet[Run]) -> None:
    if not runs:
        return
    stored = (row["fields"] for rows in removal.work.values_list("rows", flat=True).iterator() for row in rows)
    terms = _terms_in(holder_of(removal)) | {fields["term"] for fields in stored if "term" in fields}
    terms -= _terms_in(removal.corpus)
    taken = {}
    for run in runs:
        names = run.parameters["learned"]
        if going := {place: name for place, name in enumerate(names) if term_of(name["name"]) in terms}:
            taken[str(run.pk)] = list(going.items())
            run.parameters["learned"] = [name for place, name in enumerate(names) if place not in going]
            run.save(update_fields=["parameters"])
    remember(removal, learned=taken)


def _terms_in(corpus: Corpus) -> set[str]:
    spans = (Annotation.objects.filter(reading__corpus=corpus), GoldMention.objects.filter(corpus=corpus))
    return {term for rows in spans for term in rows.values_list("term", flat=True).distinct()}


def _take_out_document_names(removal: Removal, runs: QuerySet[Run]) -> None:
    taken = {str(run.pk): run.part for run in runs if _names_a_document(run.part, removal)}
    for pk, part in taken.items():
        Run.objects.filter(pk=pk).update(part=part.partition(" of ")[0])
    remember(removal, run_parts=taken)


def _names_a_document(run_part: str, removal: Removal) -> bool:
    """A run's part reads "3 passages of NAME", where a long name is cut."""
    return holder_of(removal).documents.filter(name__startswith=run_part.partition(" of ")[2]).exists()
