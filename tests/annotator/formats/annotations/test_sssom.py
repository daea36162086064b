import csv

import pytest
import yaml

from annotator.formats.annotations.header import Header, ReleaseRecord
from annotator.formats.annotations.records import AnnotatedPassage, DocumentDetails
from annotator.formats.annotations.sssom import write_sssom
from annotator.formats.report import Report
from linking.spans import LinkedSpan
from ontology.lexicon_file import read_lexicon


def written(path, ontology, *concepts):
    """The metadata and rows for "ague" linked to each concept in turn, or to none."""
    releases = [ReleaseRecord(digest="a1", name=ontology, version="2024-01-31"), ReleaseRecord(digest="b2")]
    span = {"start": 0, "end": 4, "text": "ague", "flag": "historical", "release": "a1"}
    spans = [LinkedSpan(**span, concepts=[concept] if concept else []) for concept in concepts]
    passage = AnnotatedPassage(document=DocumentDetails(name="a"), line=1, text="ague", spans=spans)
    write_sssom(Header(releases=releases), [passage], path, Report())
    lines = path.read_text().splitlines()
    metadata = yaml.safe_load("\n".join(line[1:] for line in lines if line.startswith("#")))
    return metadata, list(csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t"))


@pytest.mark.parametrize(
    ("ontology", "source"),
    [
        ("doid", "obo:doid"),
        ("http://purl.obolibrary.org/obo/doid/doid-merged.owl", "obo:doid"),
        ("nosograph-starter", "nosograph:release-a1"),
    ],
)
def test_no_term_found_says_where_none_was_found_and_the_file_is_still_a_lexicon(tmp_path, ontology, source):
    metadata, (_, unmapped) = written(tmp_path / "t.tsv", ontology, "DOID:12365", None)
    assert unmapped["object_id"] == "sssom:NoTermFound"
    assert (unmapped["object_source"], unmapped["object_source_version"]) == (source, "2024-01-31")
    assert source.partition(":")[0] in metadata["curie_map"]
    assert [(sense.concept, sense.flag) for sense in read_lexicon(tmp_path / "t.tsv")] == [("DOID:12365", "historical")]


@pytest.mark.parametrize(
    ("ontology", "version"), [("hp.obo", "version 2024-01-31"), ("doid", "as included in doid 2024-01-31")]
)
def test_hpo_is_acknowledged_with_its_version_where_its_concepts_are_used(tmp_path, ontology, version):
    assert "comment" not in written(tmp_path / "t.tsv", ontology, "DOID:12365")[0]
    metadata, _ = written(tmp_path / "t.tsv", ontology, "HP:0001945")
    assert f"uses the Human Phenotype Ontology ({version})" in metadata["comment"]
