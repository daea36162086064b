"""What needs a lead now. Each count is of what this lead may see, and leads to the page that deals with it."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from annotator import vocabulary
from annotator.annotating.assignments import readers_of
from annotator.corpora.counts import PassageCounts
from annotator.corpora.exclusions.boilerplate import count_put_back_without_suggestions
from annotator.curation.dispute_list import DisputeList
from annotator.formats.report import counted
from annotator.jobs.restarting import stopped_jobs
from annotator.models import AccessLink, Corpus, Dispute, Job, Membership, Passage, Reading, UnplacedWork
from annotator.overview.newcomers import unchecked_newcomers
from annotator.questions.comments import Questions
from annotator.releases.affected import affected_by
from annotator.review.differences.reviewers import disputed_histories
from annotator.runs.shown import unshown_run

# A job that was stopped on purpose should not stay in the list for ever. The Jobs page keeps them all.
STOPPED_JOBS_FOR = timedelta(days=14)


class Need(NamedTuple):
    text: str
    action: str
    url: str


def needs_of(lead: Membership, passages: PassageCounts, short_documents: int) -> list[Need]:
    """What holds the team up comes first. `short_documents` is how many can't get their readings."""
    return [
        *_texts(lead.corpus, passages),
        *_stopped_jobs(lead),
        *_unfinished_removals(lead.corpus),
        *_readers(lead.corpus, passages, short_documents),
        *_runs(lead.corpus, passages),
        *_questions(lead),
        *_newcomers(lead),
        *_disputes(lead),
        *_disputed_names(lead.corpus),
        *_unplaced_work(lead),
        *_skipped(lead),
        *_ontology_changes(lead),
        *_licence(lead.corpus),
    ]


def _url(route: str, corpus: Corpus) -> str:
    return reverse(route, args=[corpus.pk])


def _texts(corpus: Corpus, passages: PassageCounts) -> Iterator[Need]:
    if passages.wanted:
        return
    if passages.outside_sample:
        yield Need("The sample holds no passage that can be read.", "Draw it again", _url("corpus_settings", corpus))
    elif passages.excluded:
        yield Need("Every passage is excluded.", "See the exclusions", _url("exclusions", corpus))
    else:
        yield Need("This corpus has no texts yet.", "Import texts", _url("import_texts", corpus))


def _stopped_jobs(lead: Membership) -> Iterator[Need]:
    jobs = Job.objects.open_to(lead.user).filter(Q(corpus=lead.corpus) | Q(corpus=None))
    # A preview stores nothing, so it no longer matters once the lead has gone on to another upload.
    later = Job.objects.filter(corpus=lead.corpus, kind=OuterRef("kind"), pk__gt=OuterRef("pk"))
    jobs = jobs.exclude(Exists(later), kind__in=["preview_texts", "preview_annotations"])
    for job in stopped_jobs(jobs.filter(created_at__gte=timezone.now() - STOPPED_JOBS_FOR)):
        outcome = "has failed" if job.status == Job.Status.FAILED else "was stopped"
        yield Need(f"The job “{job.title}” {outcome}.", "Open the job", job.get_absolute_url())


def _unfinished_removals(corpus: Corpus) -> Iterator[Need]:
    if corpus.removals.filter(Q(is_purging=True) | Q(state__is_unfinished=True)).exists():
        yield Need("A removal or a purge has not been finished.", "See what is removed", _url("removed", corpus))


def _readers(corpus: Corpus, passages: PassageCounts, short_documents: int) -> Iterator[Need]:
    readers, is_all_read = readers_of(corpus).count(), passages.wanted and not passages.waiting
    if is_all_read or corpus.is_sample:
        return
    if readers >= corpus.readings_required:
        if short_documents:
            text = f"Too few members can read {counted(short_documents, 'document')}."
            yield Need(text, "Assign readers", _url("assignments", corpus) + "?readers=few")
        return
    text = "Nobody takes passages yet."
    if readers:
        who = f"{counted(readers, 'member')} take{pluralize(readers, 's,')}"
        text = f"Each passage needs {corpus.readings_required} readings, and only {who} passages."
    if invited := corpus.links.live().filter(kind=AccessLink.Kind.INVITATION).count():
        text += f" {counted(invited, 'invitation')} {pluralize(invited, 'is,are')} not yet used."
    yield Need(text, "Invite experts", _url("team", corpus))


def _runs(corpus: Corpus, passages: PassageCounts) -> Iterator[Need]:
    if corpus.suggestions == Corpus.Suggestions.NEVER or not passages.waiting:
        return
    if corpus.jobs.unfinished().filter(kind="prelink").exists():
        return
    if not corpus.runs.exists():
        yield Need("No linker has been run, so annotators get no suggestions.", "Start a run", _url("runs", corpus))
    elif run := unshown_run(corpus):
        yield Need(f"Annotators don't see the newest run, “{run.title}”.", "See why", _url("runs", corpus))
    elif count := count_put_back_without_suggestions(corpus):
        text = f"{counted(count, 'passage')} that you put back {pluralize(count, 'has,have')} no suggestions."
        yield Need(text, "Run the linker again", _url("runs", corpus))


def _questions(lead: Membership) -> Iterator[Need]:
    questions, url = Questions(lead), _url("questions", lead.corpus)
    if count := questions.listed("open").count():
        yield Need(f"{counted(count, 'question')} {pluralize(count, 'has,have')} no answer yet.", "Answer", url)
    if withheld := questions.count_withheld():
        text = f"{counted(withheld, 'open question')} {pluralize(withheld, 'is,are')} on passages in your own queue."
        yield Need(f"{text} Only a curator who may see those can answer.", "See your choices", url)


def _newcomers(lead: Membership) -> Iterator[Need]:
    newcomers = unchecked_newcomers(lead.corpus).exclude(pk=lead.pk).select_related("user")
    for member in newcomers.order_by("joined_at"):
        url = reverse("member", args=[lead.corpus_id, member.user_id])
        yield Need(f"{member.user} is new, and has begun to annotate.", "Check their work", url)


def _disputes(lead: Membership) -> Iterator[Need]:
    to_settle = DisputeList(lead.corpus, lead.user)
    counts = dict(to_settle.disputes().order_by().values_list("state").annotate(Count("pk")))
    if count := counts.get(Dispute.State.OPEN):
        yield Need(f"{counted(count, 'dispute')} {pluralize(count, 'is,are')} open.", "Settle", to_settle.url)
    if count := counts.get(Dispute.State.REOPENED):
        text = f"{counted(count, 'settled dispute')} {pluralize(count, 'is,are')} open again, as a vote has changed."
        yield Need(text, "Settle again", DisputeList(lead.corpus, lead.user, "reopened").url)


def _disputed_names(corpus: Corpus) -> Iterator[Need]:
    if count := len(disputed_histories(corpus)):
        yield Need(f"Reviewers differ on {counted(count, 'name')}.", "Choose", _url("review_differences", corpus))


def _unplaced_work(lead: Membership) -> Iterator[Need]:
    if count := UnplacedWork.objects.waiting().visible_to(lead.user).filter(passage__corpus=lead.corpus).count():
        text = f"{counted(count, 'piece')} of work could not be carried over to a corrected text."
        yield Need(text, "See the corrections", _url("corrections", lead.corpus))


def _skipped(lead: Membership) -> Iterator[Need]:
    """Until they are excluded or others have read them."""
    skips = lead.corpus.readings.filter(status=Reading.Status.SKIPPED).included().visible_to(lead.user)
    waiting = skips.filter(passage__standing=Passage.Standing.WAITING, passage__in_sample=True)
    if count := waiting.values("passage").distinct().count():
        text = f"{counted(count, 'passage')} {pluralize(count, 'was,were')} skipped as unreadable or not medical."
        yield Need(text, "Correct or exclude", _url("exclusions", lead.corpus))


def _ontology_changes(lead: Membership) -> Iterator[Need]:
    release = vocabulary.active_release()
    if release and (count := len(affected_by(release, lead.corpus, lead.user))):
        text = f"The ontology has retired, merged or renamed {counted(count, 'concept')} that the team has used."
        yield Need(text, "Settle the changes", _url("ontology_changes", lead.corpus))


def _licence(corpus: Corpus) -> Iterator[Need]:
    if not corpus.licence and not corpus.is_sample:
        yield Need("The dataset has no licence yet.", "Choose one", _url("corpus_settings", corpus))
