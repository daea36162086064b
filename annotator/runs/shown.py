"""Which run annotators see.

A new run at once serves the passages that no run has done. On the others it is held until it has done all that the run
there has, and only replaces that run if it looks for no less. A lead's choice goes before both.
"""

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef

from annotator.formats.report import counted
from annotator.models import Corpus, Coverage, Run
from annotator.models.passages import PassageQuerySet
from annotator.models.runs import run_by_rule
from annotator.runs.pending import left_to_do
from linking.cbel import THRESHOLD as PAPERS_THRESHOLD
from linking.ranking import RETRIEVAL_THRESHOLD

BATCH = 5000
HOW_TO_SWITCH = "To change that, choose a run on the Runs page."


def replace_earlier_runs(run: Run, wanted: PassageQuerySet) -> str:
    """Let a run that has ended take their place, or say why it may not. `wanted` is all that it could have done."""
    in_its_way = _runs_in_its_way(run)
    for earlier in in_its_way:
        if reason := why_narrower(run, earlier) or _why_partial(run, earlier, wanted):
            return f"It does not replace {earlier}, as {reason}."
    # The rule prefers the newest run, so one that was resumed must put back a narrower one that was begun after it.
    overtaken = [other for other in in_its_way if other.pk > run.pk and why_narrower(other, run)]
    held = run.coverage.filter(is_held=True)
    while passages := list(held.values_list("passage", flat=True)[:BATCH]):
        with transaction.atomic():
            Coverage.objects.filter(run=run, passage__in=passages).update(is_held=False)
            Coverage.objects.filter(run__in=overtaken, passage__in=passages).update(is_held=True)
    return ""


def why_narrower(run: Run, earlier: Run) -> str:
    """Empty if it looks for all that the earlier one does."""
    if run.namespaces and not (earlier.namespaces and set(earlier.namespaces) <= set(run.namespaces)):
        return f"it looks only for {', '.join(run.namespaces)}"
    if run.mode == "as-published" and earlier.mode != run.mode:
        return "the published method knows no period names"
    if earlier.parameters.get("discover") and not run.parameters.get("discover"):
        return "it asks no model for the mentions that the dictionary misses"
    # Linkers differ in what a confidence means, so across two of them the usual threshold is the measure.
    usual = RETRIEVAL_THRESHOLD if run.linker == "retrieval" else PAPERS_THRESHOLD
    limit = earlier.parameters.get("threshold", usual) if earlier.linker == run.linker else usual
    return "its threshold is higher" if run.parameters.get("threshold", 0) > limit else ""


def why_held(run: Run) -> str:
    """For a list of runs. Empty if no passage of it is held."""
    if not run.coverage.filter(is_held=True).exists() or not (in_its_way := _runs_in_its_way(run)):
        return ""
    for earlier in in_its_way:
        if reason := why_narrower(run, earlier):
            return f"It does not replace run {earlier.pk}, as {reason}."
    return f"It replaces run {in_its_way[0].pk} once it has been run to the end over the same passages."


def passages_by_shown_run(corpus: Corpus) -> dict[int, int]:
    """For each run that annotators see, on how many passages."""
    coverage = Coverage.objects.filter(run__corpus=corpus).shown()
    return dict(coverage.values_list("run").annotate(Count("pk")).order_by("-run_id"))


def what_annotators_see(corpus: Corpus, shown: dict[int, int]) -> str:
    """`shown` is from `passages_by_shown_run`."""
    runs = corpus.runs.in_bulk(shown)
    seen = [f"{runs[pk]} ({counted(count, 'passage')})" for pk, count in shown.items()]
    said = f"Annotators see {' and '.join(seen)}." if seen else "Annotators get no suggestions."
    alone = corpus.runs.filter(corpus__shown_run=F("pk"), others_fill_in=False).first()
    return f"{said} A lead chose to show run {alone.pk} and no other." if alone else said


def choose_run(corpus: Corpus, run: Run | None, others_fill_in: bool = False) -> None:
    """None leaves it to the rule."""
    if run:
        Run.objects.filter(pk=run.pk).update(others_fill_in=others_fill_in)
    corpus.shown_run = run
    corpus.save(update_fields=["shown_run"])


def unshown_run(corpus: Corpus) -> Run | None:
    """The newest own run, if annotators see an older one, or none, on passages that it has done."""
    newest = corpus.runs.filter(is_external=False).order_by("-pk").first()
    chosen = corpus.runs.filter(pk=corpus.shown_run_id).first() if corpus.shown_run_id else None
    if newest is None or (chosen and chosen.pk >= newest.pk):
        return None
    if chosen:
        done_by_chosen = Exists(chosen.coverage.filter(passage=OuterRef("passage")))
        hidden = newest.coverage.filter(done_by_chosen) if chosen.others_fill_in else newest.coverage.all()
        if hidden.exists():
            return newest
    return newest if newest.coverage.filter(is_held=True).exclude(run=run_by_rule()).exists() else None


def _runs_in_its_way(run: Run) -> list[Run]:
    """Those that the rule shows where this one is held, whatever a lead has chosen for now."""
    ids = run.coverage.filter(is_held=True).annotate(first=run_by_rule()).values_list("first", flat=True).distinct()
    return list(Run.objects.filter(pk__in=list(ids)).exclude(pk=run.pk))


def _why_partial(run: Run, earlier: Run, wanted: PassageQuerySet) -> str:
    missing = left_to_do(run, wanted).filter(Exists(earlier.coverage.filter(passage=OuterRef("pk")))).count()
    return f"it has not done {counted(missing, 'passage')} which that one has" if missing else ""
