from argparse import ArgumentParser
from typing import Any

from annotator.management.base import NosographCommand
from annotator.releases.loading import stage, switch_to


class Command(NosographCommand):
    help = "Load an ontology release (OBO, OWL or OBO Graphs JSON, gzipped or not) and make it the site's."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", nargs="?", help="a file or URL; default: NOSOGRAPH_ONTOLOGY, else the official DO")

    def handle(self, *, source: str | None, **options: Any) -> None:
        release = stage(source)
        switch_to(release)
        self.stdout.write(f"The site uses {release}: {release.concepts:,} concepts.")
