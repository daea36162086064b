"""Every change that a member makes to a category. Each adds a version, and overwrites nothing unseen."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Max

from annotator.counting.categories.lookup import category_named
from annotator.explore.categories.definitions import Definition
from annotator.formats.annotations.categories import NAME_LIMIT
from annotator.models import CategoryVersion, Corpus, Membership, User
from annotator.models.categories import new_key
from ontology.errors import InputError

# The list of categories and a category's history are each one page.
MOST_CATEGORIES = 500
MOST_VERSIONS = 500


class ChangedMeanwhile(InputError):
    def __init__(self, current: CategoryVersion) -> None:
        verb = "removed" if current.is_removed else "changed"
        super().__init__(f"{current.saved_by} has {verb} “{current.name}” meanwhile, so nothing was saved.")
        self.current = current


def may_change(member: Membership, category: CategoryVersion) -> bool:
    return member.curates or category.history().authors().first() == member.user.username


def check_may_change(member: Membership, category: CategoryVersion) -> None:
    if not may_change(member, category):
        raise PermissionDenied("Only its author, curators and leads can change a category. You can make a copy of it.")


def lock_categories(corpus: Corpus) -> None:
    """Until the transaction ends."""
    if not Corpus.objects.filter(pk=corpus.pk).select_for_update(no_key=True).values_list("pk"):
        raise InputError(f"The corpus “{corpus}” has been removed.")


def has_room(corpus: Corpus) -> bool:
    return corpus.category_versions.current().filter(is_removed=False).count() < MOST_CATEGORIES


def create_category(member: Membership, definition: Definition) -> CategoryVersion:
    """Sent twice, it makes one. Raises `InputError`."""
    corpus, definition = member.corpus, definition.checked()
    with transaction.atomic():
        lock_categories(corpus)
        same = category_named(definition.name, corpus)
        if same and same.user_id == member.user_id and Definition.of(same) == definition:
            return same
        _check_place(corpus, definition.name, None)
        return corpus.category_versions.create(key=new_key(), number=1, user=member.user, **definition.as_fields())


def change_category(
    member: Membership, category: CategoryVersion, definition: Definition, seen: str
) -> CategoryVersion:
    """`seen` is the id of the version in force as the member last saw it. A removed category comes back.

    Raises `InputError`, of which `ChangedMeanwhile` is one, and `PermissionDenied`.
    """
    return _save(member, category, definition.checked(), seen)


def bring_back(member: Membership, version: CategoryVersion, seen: str) -> CategoryVersion:
    """Put an earlier version, or a removed category, in force. If its name has been taken, it gets a free one."""
    definition = Definition.of(version)
    name = free_name(definition.name, member.corpus, version.key)
    return _save(member, version, Definition(name, definition.note, definition.entries), seen)


def remove_category(member: Membership, category: CategoryVersion, seen: str) -> CategoryVersion:
    """`bring_back` undoes it."""
    return _save(member, category, None, seen)


def free_name(wanted: str, corpus: Corpus, key: str = "") -> str:
    """That name, or else it with a number, as no category but the one with this key has it."""
    name, number = wanted, 1
    while (other := category_named(name, corpus)) and other.key != key:
        number += 1
        suffix = f" ({number})"
        name = wanted[: NAME_LIMIT - len(suffix)] + suffix
    return name


def add_version(
    current: CategoryVersion, definition: Definition, user: User | None, **fields: object
) -> CategoryVersion:
    """Call with the corpus's categories locked."""
    number = current.history().aggregate(last=Max("number"))["last"] + 1
    return CategoryVersion.objects.create(
        corpus_id=current.corpus_id, key=current.key, number=number, user=user, **definition.as_fields(), **fields
    )


@transaction.atomic
def _save(member: Membership, category: CategoryVersion, definition: Definition | None, seen: str) -> CategoryVersion:
    """With no definition it is removed."""
    lock_categories(member.corpus)
    current = category.history().current().first()
    if current is None:
        raise InputError("That category went with the import that brought it, which a lead has removed.")
    check_may_change(member, current)
    if definition == (None if current.is_removed else Definition.of(current)):
        return current
    if seen != current.version_id:
        raise ChangedMeanwhile(current)
    if definition is None:
        return add_version(current, Definition.of(current), member.user, is_removed=True)
    _check_place(member.corpus, definition.name, current)
    if not current.is_removed and current.history().count() >= MOST_VERSIONS:
        raise InputError(f"A category keeps at most {MOST_VERSIONS} versions; carry on in a copy of it.")
    return add_version(current, definition, member.user)


def _check_place(corpus: Corpus, name: str, current: CategoryVersion | None) -> None:
    other = category_named(name, corpus)
    if other and other != current:
        raise InputError(f"There is a category “{other.name}” already; choose another name.")
    if (current is None or current.is_removed) and not has_room(corpus):
        raise InputError(f"A corpus holds at most {MOST_CATEGORIES} categories; remove one first.")
