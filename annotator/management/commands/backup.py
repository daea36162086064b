from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotator.management.base import NosographCommand
from annotator.site import leftovers
from annotator.site.backups import damage
from annotator.site.backups.archive import back_up, has_tables
from annotator.site.backups.named_files import describe
from ontology.errors import InputError


class Command(NosographCommand):
    help = "Write the whole site to one archive. People can go on working meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the zip file to write")
        parser.add_argument(
            "--incomplete", action="store_true", help="do without scans and releases that are lost for good"
        )

    def needs_site(self, options: dict[str, Any]) -> bool:
        return False  # a site that awaits migration can be saved too

    def handle(self, *, file: Path, incomplete: bool, **options: Any) -> None:
        leftovers.clear_scratch_files()
        damage.check_site()
        if not has_tables():
            raise InputError(f"There is no site in {settings.DATA_DIR} to back up.")
        if lost := back_up(file, self.progress, incomplete):
            self.progress.say(f"The archive lacks {describe(lost)}.")
        self.stdout.write(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB). It holds secrets; keep it private.")
