"""Making links and acting on them: the first account, invitations and password resets."""

from urllib.parse import urlsplit

from axes.utils import reset as forget_failed_sign_ins
from django.core.exceptions import PermissionDenied
from django.db import transaction

from annotator.models import AccessLink, Membership, Role, Token, User
from annotator.models.tokens import SPENT, digest_of
from ontology.errors import InputError

LOCAL_HOSTS = ("localhost", "0.0.0.0", "::1")


def points_at_localhost(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    return host in LOCAL_HOSTS or host.startswith("127.") or host.endswith(".localhost")


def may_link_to(lead: User, account: User) -> bool:
    """Whoever makes a link to an account can use it, so the account must reach no further than they do."""
    if account.is_sample or (account.is_superuser and not lead.is_superuser):
        return False
    # A deactivated membership counts: it may be made active again.
    # So does one of a removed corpus, which may be restored.
    led = Membership.with_removed.filter(user=lead, role=Role.LEAD, is_active=True).values("corpus")
    elsewhere = Membership.with_removed.filter(user=account).exclude(corpus__in=led)
    return lead.is_superuser or not elsewhere.exists()


def find_usable(kind: str, token: str) -> AccessLink | None:
    """A live link, provided that whoever made it could still make it now."""
    if kind == AccessLink.Kind.FIRST_ACCOUNT and User.objects.able_to_sign_in().exists():
        return None
    link = AccessLink.objects.find(kind, token)
    if link is None or link.issuer is None:
        return link
    still_leads = Membership.objects.of(link.issuer, Role.LEAD).filter(corpus=link.corpus_id).exists()
    return link if still_leads and (link.account is None or may_link_to(link.issuer, link.account)) else None


def first_account_path() -> str | None:
    """A fresh one-time link, while no account exists that can sign in."""
    return None if User.objects.able_to_sign_in().exists() else AccessLink.objects.issue(AccessLink.Kind.FIRST_ACCOUNT)


@transaction.atomic
def invite(lead: Membership, role: str, note: str, token: str = "") -> str:
    """The same `token` again changes nothing."""
    others = lead.corpus.links.live().exclude(digest=digest_of(token))
    if note and others.filter(note=note).exists():
        raise InputError(
            f"An invitation for “{note}” is still unused. If it is lost, withdraw it first; "
            "if this is for someone else, add something that tells them apart."
        )
    return AccessLink.objects.issue(
        AccessLink.Kind.INVITATION, token, issuer=lead.user, corpus=lead.corpus, role=role, note=note
    )


def unused_link_to(account: User) -> AccessLink | None:
    return AccessLink.objects.live().filter(account=account).first()


@transaction.atomic
def link_to_account(account: User, lead: Membership | None = None, token: str = "") -> str:
    """A password reset or, for an imported annotator, an invitation to take the account over. It replaces the last.

    With no `lead` it is made in a shell. The same `token` again changes nothing.
    """
    if lead and not may_link_to(lead.user, account):
        raise PermissionDenied("This account reaches beyond the corpora that you lead; ask a lead of the whole site.")
    User.objects.select_for_update(no_key=True).get(pk=account.pk)  # two clicks at once take turns
    earlier = AccessLink.objects.filter(account=account)
    if not earlier.filter(digest=digest_of(token)).exists():
        earlier.withdraw()
    kind = AccessLink.Kind.INVITATION if lead and not account.can_sign_in else AccessLink.Kind.RESET
    issuer = {"issuer": lead.user, "corpus": lead.corpus} if lead else {}
    return AccessLink.objects.issue(kind, token, account=account, **issuer)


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


@transaction.atomic
def accept_invitation(link: AccessLink, user: User) -> None:
    """`user` is a new account, one that is signed in, or the imported one that the link opens."""
    assert link.corpus is not None
    link.spend()
    user.is_active = True
    user.save()
    link.corpus.add_member(user, Role(link.role))


@transaction.atomic
def reset_password(link: AccessLink, user: User) -> None:
    """Save the new password. Whoever knew the old one loses their sessions, and any API token that they made."""
    link.spend()
    user.save(update_fields=["password"])
    Token.objects.filter(user=user).revoke()
    forget_failed_sign_ins(username=user.username)
