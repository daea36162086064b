"""A corpus's decisions in force, as a file of names to download."""

import io

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from annotator.checking.decision_records import decision_record
from annotator.checking.rules import Rules
from annotator.checking.suggested_marks import suggested_marks
from annotator.formats.annotations.header import CorpusRecord, Header, ReleaseRecord
from annotator.formats.annotations.sssom import write_mappings
from annotator.formats.report import Report
from annotator.models import Corpus, OntologyRelease
from annotator.review.access import reviewer_in
from annotator.web.downloads import attachment


@require_GET
@never_cache
def download(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus, text = reviewer_in(request, corpus_id).corpus, io.StringIO()
    write_mappings(_header(corpus), (), text, Report())
    disposition = attachment(corpus.name, "-names.sssom.tsv", fallback="corpus")
    headers = {"Content-Type": "text/tab-separated-values; charset=utf-8", "Content-Disposition": disposition}
    return HttpResponse(text.getvalue(), headers=headers)


def _header(corpus: Corpus) -> Header:
    in_force = {rule.key for rule in Rules.of(corpus, files=False)}
    decisions = [each for each in corpus.term_decisions.select_related("user") if each.key in in_force]
    releases = OntologyRelease.objects.values("digest", "name", "version", "is_active")
    return Header(
        corpora=(CorpusRecord(name=corpus.name, licence=corpus.licence, is_sample=corpus.is_sample),),
        releases=tuple(ReleaseRecord(**release) for release in releases),
        tier="checked",
        term_decisions=tuple(decision_record(each, corpus, with_comment=False) for each in decisions),
        suggested_marks=suggested_marks(decisions),
    )
