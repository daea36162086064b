from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import call_command

from annotator.backups.archive import back_up_beside, has_tables
from annotator.management.base import NosographCommand, has_pending_migrations
from annotator.models import OntologyRelease
from annotator.releases.loading import stage, stage_default_or_starter, switch_to
from annotator.sample import install_sample
from annotator.server.listening import sole_use


class Command(NosographCommand):
    help = "Prepare the database, the secret key, the ontology and the sample corpus. Safe to repeat."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--ontology", metavar="SOURCE", help="a file or URL; default: the official DO")
        parser.add_argument("--no-demo", action="store_true", help="leave out the sample corpus")

    def needs_site(self, options: dict[str, Any]) -> bool:
        return False

    def handle(self, *, ontology: str | None, no_demo: bool, **options: Any) -> None:
        if has_pending_migrations():
            with sole_use():
                if has_tables():
                    back_up_beside("upgrade", self.progress)
                call_command("migrate", verbosity=0, skip_checks=True)
        release = OntologyRelease.objects.active()
        if ontology or release is None:
            release = stage(ontology) if ontology else stage_default_or_starter(self.progress)
            switch_to(release)
        if not no_demo:
            install_sample(self.progress)
        self.stdout.write(f"The site in {settings.DATA_DIR} is ready, with {release} ({release.concepts:,} concepts).")
