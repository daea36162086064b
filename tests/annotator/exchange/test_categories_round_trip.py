import json

import pytest
from django.core.management import CommandError

from annotator.counting.categories.lookup import categories_in
from annotator.explore.categories.saving import bring_back, remove_category
from annotator.models import CategoryVersion, Corpus, Role, User
from annotator.progress import Silent
from annotator.removal.consequences import of_removing
from annotator.removal.purging import purge
from annotator.removal.removing import remove, restore
from annotator.removal.target import Target
from tests.annotator.exchange.commands import export, import_files
from tests.builders import make_corpus, make_member
from tests.categories import EPILEPSY, edit_category, hits, make_category, make_nervous_texts, nervous_diseases


def rows(corpus):
    fields = "key", "number", "stamp", "name", "note", "stored_entries", "is_removed", "at", "user__pseudonym"
    return list(corpus.category_versions.values_list(*fields))


def current(corpus, key):
    return corpus.category_versions.filter(key=key).current().get()


def last_import(corpus):
    return Target(corpus, annotation_import=corpus.annotation_imports.first())


@pytest.fixture
def category(corpus, expert):
    make_nervous_texts(corpus)
    return edit_category(expert, nervous_diseases(expert, corpus), "vapours")


@pytest.fixture
def copy(site):
    return make_corpus("Copy")


@pytest.fixture
def keeper(copy):
    return make_member(copy, "keeper", Role.LEAD)


@pytest.fixture
def write(tmp_path):
    def write(*flags, selector="Journal"):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.jsonl"
        export(path, "--format", "jsonl", *flags, selector=selector)
        return path

    return write


def test_every_version_travels_once_under_its_key_and_its_authors_pseudonym(corpus, expert, category, copy, write):
    gone = make_category(expert, corpus, "Gone", EPILEPSY)
    remove_category(corpus.memberships.get(user=expert), gone, gone.version_id)
    path = write()
    assert '"expert"' not in path.read_text()
    assert import_files(path, "--dry-run")["counts"]["versions of categories"] == 4
    assert not rows(copy)
    for _ in range(2):
        import_files(path)
        assert rows(copy) == rows(corpus)
    assert copy.annotation_imports.count() == 1
    assert hits(category.pinned_text, copy) == hits("nervous diseases", corpus) == 6


def test_only_a_file_with_categories_needs_the_newer_reader(corpus, expert, write):
    make_nervous_texts(corpus)
    header = json.loads(write().read_text().splitlines()[0])
    assert (header["version"], "categories" in header) == (1, False)
    nervous_diseases(expert, corpus)
    assert json.loads(write().read_text().splitlines()[0])["version"] == 3


def test_a_later_file_brings_later_versions_and_its_removal_takes_back_only_those(expert, category, copy, write):
    import_files(write())
    before = rows(copy)
    third = edit_category(expert, category, "turns")
    import_files(write())
    assert current(copy, category.key).version_id == third.version_id
    assert "Categories go too, with 1 version: “Nervous diseases”." in of_removing(last_import(copy), None).notes
    removal = remove(last_import(copy), None)
    assert rows(copy) == before
    restore(removal)
    assert rows(copy) == rows(category.corpus)


def test_edits_on_both_sites_overwrite_nothing_until_someone_has_seen_both(
    corpus, expert, category, copy, keeper, write
):
    import_files(write())
    ours = edit_category(keeper, current(copy, category.key), "ours")
    theirs = edit_category(expert, category, "theirs")
    assert "made without sight" in str(import_files(write())["changed"])
    assert current(copy, category.key) == ours
    assert hits(theirs.pinned_text, copy) == 6

    settled = bring_back(copy.memberships.get(user=keeper), ours.history().get(is_late=True), ours.version_id)
    import_files(write(selector="Copy"), corpus="Journal")
    assert current(corpus, category.key).version_id == settled.version_id


def test_a_name_that_is_taken_gets_a_number_and_the_category_still_follows_its_source(
    expert, category, copy, keeper, write
):
    make_category(keeper, copy, "nervous diseases", "nerves")
    assert "is called “Nervous diseases (2)” here" in str(import_files(write())["notes"])
    third = edit_category(expert, category, "turns")
    import_files(write())
    assert [each.name for each in categories_in(copy)] == ["nervous diseases", "Nervous diseases (2)"]
    assert current(copy, category.key).entries == third.entries


def test_a_category_that_was_worked_on_stays_whole_when_its_import_goes(category, copy, keeper, write):
    import_files(write())
    edit_category(keeper, current(copy, category.key), "ours")
    before = rows(copy)
    purge([remove(last_import(copy), None)], Silent())
    assert rows(copy) == before


def test_restoring_an_import_leaves_in_force_what_was_saved_meanwhile(expert, category, copy, keeper, write):
    import_files(write())
    third = edit_category(expert, category, "turns")
    import_files(write())
    removal = remove(last_import(copy), None)
    ours = edit_category(keeper, current(copy, category.key), "ours")
    restore(removal)
    assert current(copy, category.key) == ours
    assert ours.history().get(is_late=True).version_id == third.version_id


def test_purging_an_import_erases_its_categories_and_their_imported_author(expert, category, copy, write):
    path = write()
    path.write_text(path.read_text().replace(expert.pseudonym, "expert-abroad"))
    import_files(path)
    assert categories_in(copy)[0].author_name == "expert-abroad"
    removal = remove(last_import(copy), None)
    assert not rows(copy)
    assert not copy.memberships.exists()
    purge([removal], Silent())
    assert not CategoryVersion.objects.exclude(corpus=category.corpus).exists()
    assert not User.objects.filter(pseudonym="expert-abroad").exists()


def test_categories_go_and_come_back_with_their_corpus_and_are_purged_with_it(corpus, category):
    before = rows(corpus)
    restore(remove(Target(corpus), None))
    assert rows(Corpus.objects.get(name="Journal")) == before
    purge([remove(Target(Corpus.objects.get(name="Journal")), None)], Silent())
    assert not CategoryVersion.objects.exists()


def test_an_export_without_text_has_no_note_or_term_that_quotes_it(corpus, expert, category, write):
    quote = "A case of nervous debility, and one of epilepsy"
    edit_category(expert, category, note=f"See “{quote}”.")
    make_category(expert, corpus, "Quoting", quote)
    text = write("--no-text").read_text()
    assert "As the asylums had them." in text
    assert "one of epilepsy" not in text


@pytest.mark.parametrize(
    "damage", [{"key": "../x"}, {"entries": []}, {"name": "a\nb"}, {"number": 0}, {"entries": [{}]}]
)
def test_a_file_with_a_damaged_category_adds_nothing(category, copy, write, damage):
    path = write()
    first, *lines = path.read_text().splitlines()
    header = json.loads(first)
    header["categories"][1] |= damage
    path.write_text("\n".join([json.dumps(header), *lines]))
    with pytest.raises(CommandError):
        import_files(path)
    assert not rows(copy)
    assert not copy.passages.exists()


def test_a_name_with_a_non_breaking_space_keeps_its_words(category, copy, write):
    path = write()
    path.write_text(path.read_text().replace(category.name, "low\u00a0spirits"))
    import_files(path)
    assert current(copy, category.key).name == "low spirits"
