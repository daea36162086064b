import signal
import sys
from argparse import ArgumentParser
from typing import Any

from annotator import vocabulary
from annotator.accounts.links import first_account_path
from annotator.management.base import NosographCommand
from annotator.site.database import refuse_if_damaged
from annotator.site.server import background, web_server
from ontology.errors import InputError


class Command(NosographCommand):
    help = "Run the app on a production server, with its background workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        if not 0 < port < 2**16:
            raise InputError("A port is a number from 1 to 65535.")
        refuse_if_damaged()
        vocabulary.current_release()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        with web_server.server_lock():
            server = web_server.listen(host, port)
            address = web_server.site_url(host, port)
            self.stdout.write(f"Nosograph is at {address}/ (Ctrl-C stops it).")
            if path := first_account_path():
                self.stdout.write(f"Create the first account with this one-time link:\n\n    {address}{path}\n")
            self.stdout.flush()
            with background.background_threads():
                server.run()
