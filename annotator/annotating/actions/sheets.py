"""A review sheet's decisions, as one."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from annotator.models import AppliedSheet, Membership, User
from ontology.errors import InputError


def continue_sheet(sheet: AppliedSheet) -> None:
    """Call first in each transaction that stores some of its decisions."""
    if sheet.pk is None:
        sheet.save()
    elif not AppliedSheet.objects.select_for_update(no_key=True).filter(pk=sheet.pk, is_taken_back=False):
        raise InputError(f"{sheet} was taken back while it was being applied, so none of it holds.")


@transaction.atomic
def take_back_sheet(user: User | None, sheet: AppliedSheet) -> int:
    """Withdraw its decisions, and return how many that were. What they replaced stands again, and later ones stay.

    A curator may take back anyone's. The same file can then be applied as if it never had been.
    """
    if user is not None:
        member = Membership.objects.of(user).filter(corpus=sheet.corpus_id).first()
        if member is None or not (member.reviews if sheet.user_id == user.pk else member.curates):
            raise PermissionDenied("Only the reviewer who applied a sheet, or a curator, can take it back.")
    AppliedSheet.objects.filter(pk=sheet.pk).update(is_taken_back=True)
    return sheet.decisions.filter(withdrawn_at=None).update(withdrawn_at=timezone.now(), withdrawn_by=user)
