"""All the figures for some documents, ready for JSON. The command, the page, the API and the export call these."""

from typing import Any

from annotator.gold.store import recompute_outdated
from annotator.metrics.agreement import Agreement
from annotator.metrics.campaign import Campaign
from annotator.metrics.runs import run_report
from annotator.models import Corpus, Role, Run, User
from annotator.models.documents import DocumentQuerySet


def report(documents: DocumentQuerySet, viewer: User | None = None) -> dict[str, Any]:
    """With a `viewer`, only the passages whose labels they may see; `passages.hidden` counts the rest."""
    recompute_outdated()
    campaign = Campaign(documents, viewer)
    runs = Run.objects.filter(corpus__in=campaign.corpora)
    if viewer:
        runs = runs.filter(corpus__in=Corpus.objects.open_to(viewer, Role.CURATOR))
    return {
        "corpora": [corpus.name for corpus in campaign.corpora.values()],
        "model_labelled": campaign.is_model_labelled,
        "passages": campaign.census(),
        "agreement": Agreement(campaign, campaign.passages.values()).report(),
        "runs": [run_report(run, campaign) for run in runs],
    }


def agreement_report(documents: DocumentQuerySet) -> dict[str, Any]:
    """The `agreement` of `report` alone. Its `by_pair` holds user names, which a published file must leave out."""
    campaign = Campaign(documents)
    return Agreement(campaign, campaign.stream()).report()
