"""Versions of categories that an import brings, and that go and come back with it. Call these in a transaction."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from annotator.explore.categories.definitions import Definition, fault_in_name
from annotator.explore.categories.saving import add_version, free_name, lock_categories
from annotator.models import AnnotationImport, CategoryVersion, Corpus
from ontology.grouping import first_of_each, group_by_key


def new_versions(corpus: Corpus, history: Sequence[CategoryVersion]) -> list[CategoryVersion]:
    """Of one category's history as it is known elsewhere, what the corpus lacks.

    All are marked late if they were made without sight of the version that someone last saved here.
    """
    stored = list(CategoryVersion.objects.filter(corpus=corpus.pk, key=history[0].key))
    known = {version.version_id for version in stored}
    new = [each for each in first_of_each(history, key=lambda each: each.version_id) if each.version_id not in known]
    saved_here = [version for version in stored if version.user_id and not version.is_late]
    last_in_force = max((place for place, version in enumerate(history) if not version.is_late), default=-1)
    seen = {version.version_id for version in history[: last_in_force + 1]}
    if saved_here and saved_here[-1].version_id not in seen:
        for version in new:
            version.is_late = True
    elif not stored and last_in_force < 0:
        new[-1].is_late = False
    return new


def store_versions(
    corpus: Corpus, versions: Sequence[CategoryVersion], annotation_import: AnnotationImport
) -> CategoryVersion | None:
    """Store what `new_versions` gave. Returns the further version that gives it a free name, if it needs one."""
    for version in versions:
        version.pk, version.corpus = None, corpus
    CategoryVersion.objects.bulk_create(versions)
    return _give_free_name(corpus, versions[0].key, annotation_import) if versions else None


def versions_going_with(annotation_import: AnnotationImport, corpus: Corpus) -> list[CategoryVersion]:
    """A category that has been saved since stays whole, as does the part of one that was here before."""

    def has_no_other_source(version: CategoryVersion) -> bool:
        source = version.annotation_import
        if source is None:
            return version.user_id is None  # a mere renaming
        return source == annotation_import or source.corpus_id != corpus.pk

    keys = corpus.category_versions.filter(annotation_import=annotation_import).values("key")
    newest_first = corpus.category_versions.filter(key__in=keys).select_related("annotation_import").order_by("-pk")
    histories = group_by_key((version.key, version) for version in newest_first)
    return [version for history in histories.values() for version in takewhile(has_no_other_source, history)]


def hold_versions(annotation_import: AnnotationImport, corpus: Corpus, holder: Corpus) -> list[CategoryVersion]:
    """Move what goes with an import to the holder of its removal, and return that."""
    lock_categories(corpus)
    going = versions_going_with(annotation_import, corpus)
    for key, ids in group_by_key((version.key, version.pk) for version in going).items():
        CategoryVersion.objects.filter(pk__in=ids).update(corpus=holder)
        _give_free_name(corpus, key, None)
    return going


def release_versions(annotation_import: AnnotationImport, corpus: Corpus, holder: Corpus) -> None:
    """As if the import were made now, so that what has been saved meanwhile stays in force."""
    lock_categories(corpus)
    held = group_by_key((version.key, version) for version in holder.category_versions.all())
    holder.category_versions.all().delete()
    for key, versions in held.items():
        earlier = corpus.category_versions.filter(key=key, pk__lt=versions[0].pk)
        store_versions(corpus, new_versions(corpus, [*earlier, *versions]), annotation_import)


def _give_free_name(corpus: Corpus, key: str, annotation_import: AnnotationImport | None) -> CategoryVersion | None:
    current = corpus.category_versions.filter(key=key).current().first()
    if current is None or current.is_removed:
        return None
    plain_name = " ".join(current.name.split())
    name = free_name(f"Category {key}" if fault_in_name(plain_name) else plain_name, corpus, key)
    if name == current.name:
        return None
    return add_version(current, replace(Definition.of(current), name=name), None, annotation_import=annotation_import)
