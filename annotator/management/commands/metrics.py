import json
from argparse import ArgumentParser
from typing import Any

from annotator.management.base import NosographCommand
from annotator.metrics.layout import report_as_text
from annotator.metrics.report import report
from annotator.models import Document


class Command(NosographCommand):
    help = "Report how far the experts agree with each other, and how far each run agrees with them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        about = "a corpus, or the start of document names; default: every corpus"
        parser.add_argument("selector", metavar="SELECTOR", nargs="?", help=about)
        parser.add_argument("--json", action="store_true", help="print JSON instead of tables")

    def handle(self, *args: Any, **flags: Any) -> None:
        figures = report(Document.objects.selected(flags["selector"]))
        self.stdout.write(json.dumps(figures, allow_nan=False) if flags["json"] else report_as_text(figures))
