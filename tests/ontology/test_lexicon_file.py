import pytest

from ontology.errors import InputError
from ontology.languages import load_language
from ontology.lexicon import Sense
from ontology.lexicon_file import load_lexicon, read_lexicon

ENGLISH = load_language("en")
CSV = 'name,concept,relation,flag,note\nfièvre jaune,DOID:9682,exact,historical,"French, but common"\n'
SENSE = Sense("fièvre jaune", "DOID:9682", "", "exact", "historical", (), "French, but common")


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "names.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_lexicon(tmp_path / "names.csv")

    return read


@pytest.mark.parametrize(
    "saved",
    [
        CSV,
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.encode("cp1252"),
        CSV.encode("utf-16"),
        f"Our names,,,,\n,,,,\n{CSV},,,,\n",
        "Name;Concept;Relation;Flag;Note\rfièvre jaune;DOID_9682;Exact;Historical;French, but common",
        "note\tflag\tconcept\tname\nFrench, but common\thistorical\t DOID:9682 \tfièvre\u00a0jaune\n",
        CSV.replace("DOID:9682", "http://purl.obolibrary.org/obo/DOID_9682"),
    ],
    ids=range(8),
)
def test_a_table_reads_the_same_however_it_was_saved(read, saved):
    assert read(saved) == [SENSE]


def test_sssom_is_read_without_its_denials(read):
    rows = [
        "# mapping_set_id: https://example.org/names",
        "subject_label\tpredicate_id\tobject_id\tpredicate_modifier",
        "ague\tskos:broadMatch\tDOID:12365\t",
        "ague\tskos:exactMatch\tDOID:4\tNot",
        "vapours\tskos:exactMatch\tsssom:NoTermFound\t",
    ]
    assert read("\n".join(rows)) == [Sense("ague", "DOID:12365", relation="broader")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("word,id\nague,DOID:1", "needs a header with the columns name and concept"),
        ("name,concept\nague,malaria", "line 2: “ague” needs a concept id"),
        ("name,concept\n,DOID:1", "line 2 has no name"),
        ("name,concept,flag\nague,DOID:1,old", "line 2: the flag “old”"),
        ("name,concept,relation\nague,DOID:1,same", "line 2: the relation “same”"),
        ("name,concept,note\nague,DOID:1,hot, then cold", "line 2 has more cells"),
        ('name,concept\n"ague,DOID:1\n', "quotation mark"),
    ],
)
def test_a_mistake_is_named_with_its_line(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_leads_sense_comes_before_the_shipped_one(tmp_path):
    (tmp_path / "own.csv").write_text("name,concept\nAgues,DOID:8469\n")
    senses = load_lexicon(ENGLISH, [tmp_path / "own.csv"]).senses("ague")
    assert [sense.concept for sense in senses] == ["DOID:8469", "DOID:12365"]
