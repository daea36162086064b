from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.formats.report import counted
from annotator.gold.store import recompute_outdated
from annotator.management.base import NosographCommand
from annotator.models import Annotation, Passage
from annotator.site import cleanup
from annotator.site.backups.backup import remember_backup
from annotator.site.backups.repair import repair_advice
from annotator.site.backups.restore import restore, restore_files
from annotator.site.server.web_server import server_lock
from ontology.errors import InputError


class Command(NosographCommand):
    help = "Check a backup and make it the site, on SQLite or PostgreSQL, whichever it came from."
    needs_site = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="an archive that backup wrote")
        parser.add_argument("--force", action="store_true", help="replace a site that holds data, after saving it")
        parser.add_argument("--incomplete", action="store_true", help="accept an archive that lacks scans or releases")
        parser.add_argument(
            "--files-only", action="store_true", help="only put back the scans and releases that the site has lost"
        )

    def handle(self, *, file: Path, force: bool, incomplete: bool, files_only: bool, **options: Any) -> None:
        cleanup.clear_scratch_files()
        if files_only:
            count, lost = restore_files(file, self.progress)
            self.stdout.write(f"Put back {counted(count, 'file')}.")
            if lost:
                raise InputError(repair_advice(lost))
            return
        with server_lock():
            lost = restore(file, force, self.progress, incomplete)
        remember_backup(file)
        if not any(each.is_active_release for each in lost):
            recompute_outdated(self.progress)
        passages = Passage.objects.visible().filter(corpus__is_removed=False).count()
        annotations = Annotation.objects.current().filter(reading__corpus__is_removed=False).count()
        self.stdout.write(f"Restored {passages:,} passages and {annotations:,} annotations.")
        if lost:
            self.progress.say(repair_advice(lost))
