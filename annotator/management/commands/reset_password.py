from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotator.accounts import links
from annotator.management.base import NosographCommand
from annotator.models import AccessLink, User
from annotator.models.tokens import LIFETIMES
from ontology.errors import InputError

DEFAULT_ADDRESS = "http://127.0.0.1:8000"


class Command(NosographCommand):
    help = "Print a one-time link with which someone who is locked out sets a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the account's user name")

    def handle(self, *, name: str, **options: Any) -> None:
        account = User.objects.named(name)
        if account is None or not account.can_sign_in:
            names = ", ".join(User.objects.able_to_sign_in().order_by("username").values_list("username", flat=True))
            if not names:
                raise InputError(
                    f"There is no account yet; `{settings.PROGRAM} serve` prints a link to make the first."
                )
            raise InputError(f"No account called “{name}” can sign in (accounts: {names}).")
        url = (settings.PUBLIC_URL or DEFAULT_ADDRESS) + links.link_to_account(account)
        days = LIFETIMES[AccessLink.Kind.RESET].days
        self.progress.say(f"This link sets a new password for {account}. It works once, within {days} days.")
        if links.points_at_localhost(url):
            self.progress.say(
                "It points at localhost, so it works only on this machine. Change its start to the site's address, "
                "or set NOSOGRAPH_PUBLIC_URL."
            )
        self.stdout.write(url)
