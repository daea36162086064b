from argparse import ArgumentParser
from importlib.util import find_spec
from typing import Any

from annotator import vocabulary
from annotator.management.base import NosographCommand, positive
from annotator.management.linker_arguments import add_linker_arguments, linker_options
from annotator.models import Document
from annotator.runs.prelinking import Plan, prelink
from annotator.site.server.supervisor import lower_priority
from ontology.errors import InputError


class Command(NosographCommand):
    help = "Store a linker's suggestions, starting with the passages that experts will reach first."
    interrupted = "Stopped. Finished passages are kept; the same command goes on from here."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("selector", help="a corpus, or the start of document names")
        add_linker_arguments(parser)
        parser.add_argument("--limit", type=positive, metavar="N", help="stop after this many more passages")
        parser.add_argument("--learn", action="store_true", help="use the names in the corpus's gold")
        parser.add_argument("--name", default="", help="what to call the run; by default, what sets it apart")
        cluster = parser.add_mutually_exclusive_group()
        cluster.add_argument("--workers", type=positive, metavar="N", help="start a Dask cluster on this machine")
        cluster.add_argument("--scheduler", metavar="ADDRESS", help="use a running Dask cluster")

    def run_from_argv(self, argv: list[str]) -> None:
        lower_priority()
        super().run_from_argv(argv)

    def handle(self, *, selector: str, **flags: Any) -> None:
        documents = Document.objects.selected(selector)
        if (flags["workers"] or flags["scheduler"]) and not find_spec("distributed"):
            raise InputError("A cluster needs Dask, which comes with Nosograph's extra “cluster”.")
        if flags["learn"] and flags["as_published"]:
            raise InputError("The published method learns no names; leave out --learn or --as-published.")
        plan = Plan(
            linker_options(flags, flags["linker"]),
            limit=flags["limit"],
            learn=flags["learn"],
            workers=flags["workers"],
            scheduler=flags["scheduler"],
            name=flags["name"],
        )
        failed = 0
        for report in prelink(
            documents, vocabulary.search_with_embeddings(progress=self.progress), plan, self.progress
        ):
            self.progress.close()
            self.stdout.write(str(report))
            failed += report.failures
        if failed:
            raise InputError("Some passages could not be linked; the causes are above.")
