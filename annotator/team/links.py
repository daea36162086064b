"""Making links and acting on them: the first account, invitations and password resets."""

from django.db import transaction

from annotator.models import AccessLink, User
from annotator.models.links import SPENT
from ontology.errors import InputError


def first_account_path() -> str | None:
    """A fresh one-time link, while no account exists that can sign in."""
    return None if User.objects.able_to_sign_in().exists() else AccessLink.objects.issue(AccessLink.Kind.FIRST_ACCOUNT)


@transaction.atomic
def create_first_account(link: AccessLink, user: User) -> None:
    # Every start of the server prints another link. Locking them all lets only one be used.
    list(AccessLink.objects.filter(kind=link.kind).order_by("pk").select_for_update())
    link.spend()
    if User.objects.able_to_sign_in().exists():
        raise InputError(SPENT)
    AccessLink.objects.filter(kind=link.kind).withdraw()
    user.is_superuser = True
    user.save()
