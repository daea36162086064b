"""Members who have lately begun, and whose work no lead has checked yet."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from annotator.models import Annotation, Corpus, Membership, Reading, User
from annotator.models.corpora import MembershipQuerySet

NEW_FOR = timedelta(days=28)


def unchecked_newcomers(corpus: Corpus) -> MembershipQuerySet:
    """Counted from their first reading, since a volunteer may join long before they begin."""
    theirs = Reading.objects.filter(corpus=corpus, user=OuterRef("user"), source=Reading.Source.SITE)
    with_annotations = theirs.filter(Exists(Annotation.objects.filter(reading=OuterRef("pk"))))
    has_worked = Exists(theirs.finished()) | Exists(with_annotations)
    began_earlier = Exists(theirs.finished().filter(finished_at__lt=timezone.now() - NEW_FOR))
    members = Membership.objects.filter(corpus=corpus, is_active=True, is_checked=False)
    return members.filter(has_worked, ~began_earlier, user__in=User.objects.able_to_sign_in())


def set_checked(member: Membership, is_checked: bool) -> None:
    member.is_checked = is_checked
    member.save(update_fields=["is_checked"])
