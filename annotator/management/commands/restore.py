from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.backups.archive import restore
from annotator.management.base import NosographCommand
from annotator.models import Annotation, Passage
from annotator.server.listening import sole_use


class Command(NosographCommand):
    help = "Check a backup and make it the site, on SQLite or PostgreSQL, whichever it came from."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="an archive that backup wrote")
        parser.add_argument("--force", action="store_true", help="replace a site that holds data, after saving it")

    def needs_site(self, options: dict[str, Any]) -> bool:
        return False

    def handle(self, *, file: Path, force: bool, **options: Any) -> None:
        with sole_use():
            restore(file, force, self.progress)
        passages, annotations = Passage.objects.visible().count(), Annotation.objects.current().count()
        self.stdout.write(f"Restored {passages:,} passages and {annotations:,} annotations.")
