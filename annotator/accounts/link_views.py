"""A lead's pages that make a one-time link, and that show it."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotator.accounts import links
from annotator.accounts.forms import InvitationForm
from annotator.models import AccessLink, Membership, Role, User
from annotator.models.tokens import LIFETIMES, digest_of
from annotator.web.access import membership_in
from annotator.web.new_secrets import SecretForm, is_still_shown, secret_for
from ontology.errors import InputError


def make_invitation(request: HttpRequest, lead: Membership, form: InvitationForm) -> HttpResponse | None:
    """None if the form is wrong, and now says why."""
    if not form.is_valid():
        return None
    ticket = form.ticket(request)
    try:
        links.invite(lead, form.cleaned_data["role"], form.cleaned_data["note"], secret_for(request, ticket))
    except InputError as error:
        form.add_error("note", str(error))
        return None
    return redirect("new_link", lead.corpus_id, ticket)


def make_link_to_account(request: HttpRequest, lead: Membership, account: User) -> HttpResponse:
    form = SecretForm(request.POST)
    if not form.is_valid():
        return redirect("member", lead.corpus_id, account.pk)
    ticket = form.ticket(request)
    links.link_to_account(account, lead, secret_for(request, ticket))
    return redirect("new_link", lead.corpus_id, ticket)


@require_safe
@never_cache
def new_link(request: HttpRequest, corpus_id: int, ticket: str) -> HttpResponse:
    lead = membership_in(request, corpus_id, Role.LEAD)
    token = secret_for(request, ticket)
    link = AccessLink.objects.filter(corpus=lead.corpus, digest=digest_of(token)).first()
    is_dead = link is not None and links.find_usable(link.kind, token) is None
    if link is None or is_dead or not is_still_shown(link.expires_at - LIFETIMES[link.kind]):
        return render(request, "accounts/link_not_shown.html", {"is_dead": is_dead})
    path = reverse(link.kind, args=[token])
    url = settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
    context = {
        "url": url,
        "is_local": links.points_at_localhost(url),
        "kind": link.get_kind_display(),
        "whom": link.account.username if link.account else link.note,
        "days": LIFETIMES[link.kind].days,
    }
    return render(request, "accounts/new_link.html", context)
