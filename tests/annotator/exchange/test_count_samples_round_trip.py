import json

import pytest

from annotator.counting.samples.drawing import enlarge_sample
from annotator.models import CountSample, Role
from annotator.progress import Silent
from annotator.removal.purging import purge
from annotator.removal.removing import remove, restore
from annotator.removal.target import Target
from tests.annotator.counting.samples.archive import Archive, make_archive
from tests.annotator.exchange.commands import export, import_files
from tests.builders import make_corpus, make_member, make_passages


@pytest.fixture
def archive(corpus, expert):
    return make_archive(corpus, expert)


@pytest.fixture
def copy(site):
    copy = make_corpus("Copy", readings_required=1)
    make_passages(copy, "This shifts every number.", name="earlier.txt")
    return copy


def write(tmp_path, selector="Journal"):
    export(tmp_path / "whole.jsonl", "--format", "jsonl", selector=selector)
    return tmp_path / "whole.jsonl"


def places(sample):
    passages = sample.corpus.passages
    return [passages.values_list("document__name", "line").get(number=number) for number in sample.numbers]


def test_a_sample_travels_once_and_gives_the_same_figure(archive, copy, tmp_path):
    sample = archive.draw()
    archive.read(sample.numbers)
    path = write(tmp_path)
    assert import_files(path, "--dry-run")["counts"]["samples for corrected counts"] == 1
    assert not copy.count_samples.exists()
    for _ in range(2):
        import_files(path)
    there, here = Archive(copy, None, None).series(), archive.series()
    assert (there.total.corrected, there.correction) == (here.total.corrected, here.correction)
    assert here.total.corrected
    copied = copy.count_samples.get()
    for each in (sample, copied):
        enlarge_sample(each, 50)
    assert (places(copied), copied.strata) == (places(sample), sample.strata)


def test_a_part_of_the_corpus_takes_its_part_of_the_sample(archive, copy, tmp_path):
    sample = archive.draw()
    path = write(tmp_path, selector="document_2")
    assert "document_1" not in path.read_text()
    import_files(path)
    copied = copy.count_samples.get()
    assert places(copied) == [place for place in places(sample) if place[0] == "document_2.txt"]
    assert sum(copied.strata.values()) == 30


def test_it_goes_and_comes_back_with_its_import(archive, copy, tmp_path):
    archive.draw()
    import_files(write(tmp_path))
    keeper, before = make_member(copy, "keeper", Role.LEAD), places(copy.count_samples.get())
    removal = remove(Target(copy, annotation_import=copy.annotation_imports.get()), keeper)
    assert not copy.count_samples.exists()
    restore(removal)
    assert places(copy.count_samples.get()) == before
    purge([remove(Target(copy, annotation_import=copy.annotation_imports.get()), keeper)], Silent())
    assert CountSample.objects.get().corpus == archive.corpus


@pytest.mark.parametrize("damage", [{"frame": "no frame"}, {"frame": "eJw="}, {"documents": [["document_1.txt", 30]]}])
def test_a_damaged_sample_is_left_out_and_the_rest_is_stored(archive, copy, tmp_path, damage):
    archive.draw()
    path = write(tmp_path)
    first, rest = path.read_text().split("\n", 1)
    header = json.loads(first)
    header["count_samples"][0] |= damage
    path.write_text(f"{json.dumps(header)}\n{rest}")
    assert "damaged" in json.dumps(import_files(path))
    assert (copy.count_samples.count(), copy.passages.count()) == (0, 61)
