"""The former way to a linker. Delete it once nothing imports it."""

from django.conf import settings

from annotator.progress import Progress
from linking.linkers import build_linker
from linking.options import LinkerOptions
from linking.pipeline import Pipeline
from ontology.search import ConceptSearch


def choose_linker(
    search: ConceptSearch, options: LinkerOptions, progress: Progress, may_fall_back: bool = False
) -> tuple[Pipeline, LinkerOptions]:
    cache = settings.DATA_DIR / "cache"
    return build_linker(search, options, cache, progress.say, may_fall_back=may_fall_back), options
