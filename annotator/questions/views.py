"""The curators' pages of questions and notices, and an expert's page of replies."""

import uuid
from dataclasses import dataclass
from typing import NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.safestring import SafeString
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from annotator.models import Annotation, Reply, Role
from annotator.models.annotations import AnnotationQuerySet
from annotator.models.questions import comment_digest
from annotator.questions import inbox, replies
from annotator.questions.comments import LISTS, Questions
from annotator.questions.forms import NoticeForm, ReplyForm
from annotator.questions.notices import post_notice, set_taken_down
from annotator.web.access import corpus_for, membership_in, signed_in
from annotator.web.highlights import Highlight, concept_title, excerpt
from linking.spans import COMMENT_LIMIT

ROWS_A_PAGE = 20
NOT_VISIBLE = "That comment is no longer open to you: its passage is in your own queue, or has been removed."


class Tab(NamedTuple):
    name: str
    label: str
    total: int


@dataclass(frozen=True, slots=True)
class QuestionRow:
    annotation: Annotation
    draft: str = ""  # what the curator typed, if it could not be sent

    @property
    def excerpt(self) -> SafeString:
        annotation = self.annotation
        highlight = Highlight(annotation.start, annotation.end, title=concept_title(annotation))
        return excerpt(annotation.passage.text, [highlight])

    @property
    def seen(self) -> str:
        return comment_digest(self.annotation.comment)

    @property
    def standing(self) -> list[Reply]:
        return [reply for reply in self.annotation.replies.all() if not reply.is_withdrawn]

    @property
    def withdrawn(self) -> list[Reply]:
        return [reply for reply in self.annotation.replies.all() if reply.is_withdrawn and reply.text]

    @property
    def is_open(self) -> bool:
        comment = self.annotation.comment
        return bool(comment.strip()) and all(reply.comment != comment for reply in self.standing)

    @property
    def spoils_unassisted(self) -> bool:
        """Whether a reply could take a reading out of the share that is read without help."""
        return self.annotation.passage.is_unassisted and not self.annotation.reading.is_assisted


@require_safe
@never_cache
def questions(request: HttpRequest, corpus_id: int) -> HttpResponse:
    found = Questions(membership_in(request, corpus_id, Role.CURATOR))
    name = request.GET.get("list", "")
    name = name if name in LISTS else "open"
    page = Paginator(_with_details(found.listed(name)), ROWS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "tabs": _tabs(found, name),
        "current": name,
        "page": page,
        "rows": [QuestionRow(annotation) for annotation in page],
        "withheld": found.count_withheld(),
        "reply_limit": COMMENT_LIMIT,
    }
    return render(request, "questions/questions.html", context)


@require_POST
def answer(request: HttpRequest, corpus_id: int, annotation_id: uuid.UUID) -> HttpResponse:
    found = Questions(membership_in(request, corpus_id, Role.CURATOR))
    annotation = found.visible().filter(pk=annotation_id).first()
    if annotation is None:
        return _not_sent(request, found, None, NOT_VISIBLE, status=404)
    is_closing, form = "close" in request.POST, ReplyForm(request.POST)
    if is_closing and request.POST.get("text", "").strip():
        return _not_sent(request, found, annotation, "You have written a reply. Send it, or clear it and then close.")
    if not is_closing and not form.is_valid():
        return _not_sent(request, found, annotation, _first_error(form))
    text = "" if is_closing else form.cleaned_data["text"]
    try:
        replies.answer(signed_in(request), annotation, request.POST.get("seen", ""), text)
    except replies.StaleQuestion as error:
        return _not_sent(request, found, annotation, str(error), status=409)
    sent = f"{annotation.user} will find your reply on their home page."
    messages.success(request, "Closed without a reply. It is under Answered." if is_closing else sent)
    return _back_to_list(request, corpus_id)


@require_POST
def change_reply(request: HttpRequest, corpus_id: int, reply_id: int) -> HttpResponse:
    found = Questions(membership_in(request, corpus_id, Role.CURATOR))
    reply = Reply.objects.filter(pk=reply_id).first()
    if reply is None or not found.visible().filter(pk=reply.annotation_id).exists():
        return _not_sent(request, found, None, NOT_VISIBLE, status=404)
    is_withdrawing, form = "withdraw" in request.POST, ReplyForm(request.POST)
    if not is_withdrawing and not form.is_valid():
        return _not_sent(request, found, reply.annotation, _first_error(form))
    try:
        if is_withdrawing:
            replies.withdraw(signed_in(request), reply)
        else:
            replies.correct(signed_in(request), reply, form.cleaned_data["text"])
    except replies.StaleQuestion as error:
        return _not_sent(request, found, reply.annotation, str(error), status=409)
    corrected = f"{reply.annotation.user} will find the new reply on their home page."
    messages.success(request, _what_was_withdrawn(reply) if is_withdrawing else corrected)
    return _back_to_list(request, corpus_id)


@never_cache
def notices(request: HttpRequest, corpus_id: int) -> HttpResponse:
    curator = membership_in(request, corpus_id, Role.CURATOR)
    form = NoticeForm(request.POST or None)
    if form.is_valid():
        post_notice(signed_in(request), curator.corpus, form.cleaned_data["text"])
        messages.success(request, "The notice is on every member's home page.")
        return redirect("notices", corpus_id)
    every = curator.corpus.notices.select_related("author").order_by("is_taken_down", "-pk")
    context = {
        "tabs": _tabs(Questions(curator)),
        "form": form,
        "page": Paginator(every, ROWS_A_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "questions/notices.html", context)


@require_POST
def change_notice(request: HttpRequest, corpus_id: int, notice_id: int) -> HttpResponse:
    notice = get_object_or_404(corpus_for(request, corpus_id, Role.CURATOR).notices, pk=notice_id)
    set_taken_down(notice, "put_back" not in request.POST)
    messages.success(request, "The notice is taken down." if notice.is_taken_down else "The notice is up again.")
    return redirect("notices", corpus_id)


@require_safe
@never_cache
def my_replies(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    page = Paginator(inbox.replies_to(user), ROWS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "questions/my_replies.html", {"page": page, "replies": inbox.shown(user, page)})


@require_POST
def mark_reply_read(request: HttpRequest, reply_id: int) -> HttpResponse:
    replies.mark_read(signed_in(request), reply_id)
    if "page" in request.POST:
        return redirect(reverse("my_replies", query={"page": request.POST["page"]}))
    return redirect("home")


def _tabs(found: Questions, current: str = "") -> list[Tab]:
    tabs = [Tab(name, label, found.listed(name).count()) for name, label in LISTS.items()]
    return [tab for tab in tabs if tab.total or tab.name in ("open", "answered", current)]


def _with_details(annotations: AnnotationQuerySet) -> AnnotationQuerySet:
    with_curators = Prefetch("replies", Reply.objects.select_related("curator"))
    related = ("user", "reading", "passage__corpus", "passage__document")
    return annotations.select_related(*related).prefetch_related(with_curators)


def _first_error(form: ReplyForm) -> str:
    return str(form.errors["text"][0])


def _what_was_withdrawn(reply: Reply) -> str:
    if not reply.text:
        return "The question is open again."
    if reply.shown_at:
        return f"The reply is withdrawn. {reply.annotation.user} had seen it already, and is not told."
    return f"The reply is withdrawn before {reply.annotation.user} saw it."


def _not_sent(
    request: HttpRequest, found: Questions, annotation: Annotation | None, reason: str, status: int = 400
) -> HttpResponse:
    """The question as it now stands, with what the curator typed."""
    draft = request.POST.get("text", "")
    fresh = _with_details(found.visible()).filter(pk=annotation.pk).first() if annotation else None
    context = {
        "reason": reason,
        "draft": draft,
        "row": fresh and QuestionRow(fresh, draft),
        "reply_limit": COMMENT_LIMIT,
    }
    return render(request, "questions/not_sent.html", context, status=status)


def _back_to_list(request: HttpRequest, corpus_id: int) -> HttpResponse:
    place = {name: request.GET[name] for name in ("list", "page") if name in request.GET}
    return redirect(reverse("questions", args=[corpus_id], query=place))
