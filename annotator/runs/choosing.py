"""The linker that will really run."""

from dataclasses import replace

from django.conf import settings

from annotator.progress import Progress
from linking.linkers import ModelUnavailable, make_linker
from linking.options import LinkerOptions
from linking.records import Linker
from ontology.search import ConceptSearch


def choose_linker(
    search: ConceptSearch, options: LinkerOptions, progress: Progress, may_fall_back: bool = False
) -> tuple[Linker, LinkerOptions]:
    """The linker that the options name or, if allowed and its model can't be had, `retrieval` under that name."""
    try:
        return make_linker(search, options, settings.DATA_DIR / "cache", progress.say), options
    except ModelUnavailable as error:
        if not may_fall_back:
            raise
        progress.say(f"CbEL can't run. {error}")
        progress.say("Running the retrieval linker instead, which needs no language model.")
        return choose_linker(search, replace(options, linker="retrieval"), progress)
