from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotator.management.base import NosographCommand
from annotator.site import cleanup
from annotator.site.backups.backup import back_up, remember_backup
from annotator.site.backups.required_files import describe
from annotator.site.database import has_tables, refuse_if_damaged
from ontology.errors import InputError


class Command(NosographCommand):
    help = "Write the whole site to one archive. People can go on working meanwhile."
    needs_site = False  # a site that awaits migration can be saved too

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the zip file to write")
        parser.add_argument(
            "--incomplete", action="store_true", help="do without scans and releases that are lost for good"
        )

    def handle(self, *, file: Path, incomplete: bool, **options: Any) -> None:
        cleanup.clear_scratch_files()
        refuse_if_damaged()
        if not has_tables():
            raise InputError(f"There is no site in {settings.DATA_DIR} to back up.")
        if lost := back_up(file, self.progress, incomplete):
            self.progress.say(f"The archive lacks {describe(lost)}.")
        remember_backup(file)
        self.stdout.write(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB). It holds secrets; keep it private.")
