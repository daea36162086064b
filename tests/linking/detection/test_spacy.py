import json
import os
import shutil
import sys
from datetime import UTC, datetime

import numpy as np
import pytest
import spacy
from spacy.training import Example

from linking.detection.spacy import PAPERS_MODEL, last_written, load_spacy_detector
from linking.linkers import retrieval_linker
from linking.options import LinkerOptions
from ontology.errors import InputError
from ontology.languages import load_language
from ontology.lexicon import Lexicon
from ontology.search import ConceptSearch

pytestmark = pytest.mark.slow

TEXT = "He had the staggers today."
INIT = """from spacy.util import load_model_from_init_py

def load(**overrides):
    return load_model_from_init_py(__file__, **overrides)
"""
TOK2VEC = {
    "@architectures": "spacy.Tok2Vec.v2",
    "embed": {
        "@architectures": "spacy.MultiHashEmbed.v2",
        "width": 16,
        "attrs": ["NORM"],
        "rows": [50],
        "include_static_vectors": True,
    },
    "encode": {
        "@architectures": "spacy.MaxoutWindowEncoder.v2",
        "width": 16,
        "depth": 1,
        "window_size": 1,
        "maxout_pieces": 2,
    },
}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Like en_ner_bc5cdr_md 0.5.4: made for spaCy 3.7, with static vectors that a quoted "True" switches on."""
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.vocab.set_vector("staggers", np.ones(4, "f"))
    nlp.add_pipe("tok2vec", config={"model": TOK2VEC})
    nlp.add_pipe("ner", config={"model": {"tok2vec": TOK2VEC}})
    examples = [Example.from_dict(nlp.make_doc(TEXT), {"entities": [(11, 19, "DISEASE")]})]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(60):
        nlp.update(examples, sgd=optimizer)
    nlp.meta.update(name="ner_bc5cdr_md", version="0.5.4", spacy_version=">=3.7.4,<3.8.0")
    folder = tmp_path_factory.mktemp("trained")
    nlp.to_disk(folder)
    config = (folder / "config.cfg").read_text()
    plain, quoted = "include_static_vectors = true", 'include_static_vectors = "True"'
    config = config.replace(plain, "include_static_vectors = ${vars.include_static_vectors}", 1).replace(plain, quoted)
    (folder / "config.cfg").write_text(f"{config}\n[vars]\n{quoted}\n")
    return folder


@pytest.fixture
def installed(trained, tmp_path, monkeypatch):
    """The folder with its weights, in a package laid out as spaCy's are."""
    package, details = tmp_path / PAPERS_MODEL, tmp_path / f"{PAPERS_MODEL}-0.5.4.dist-info"
    folder = shutil.copytree(trained, package / f"{PAPERS_MODEL}-0.5.4")
    shutil.copy(trained / "meta.json", package)
    (package / "__init__.py").write_text(INIT)
    details.mkdir()
    (details / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {PAPERS_MODEL}\nVersion: 0.5.4\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield folder
    sys.modules.pop(PAPERS_MODEL, None)


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_papers_pipeline_is_used_once_installed(installed, starter_release):
    assert json.loads((installed / "meta.json").read_text())["spacy_version"] == ">=3.7.4,<3.8.0"
    linker = retrieval_linker(ConceptSearch(starter_release, Lexicon.empty(load_language("en"))), LinkerOptions())
    assert linker.provenance.detector == f"dictionary + {PAPERS_MODEL}"
    assert load_spacy_detector(PAPERS_MODEL).entities(TEXT) == [(11, 19)]


@pytest.mark.filterwarnings("ignore:.*W095")
def test_such_a_pipeline_loads_from_a_folder_too_and_only_once(trained):
    assert load_spacy_detector(str(trained)).entities(TEXT) == [(11, 19)]
    assert load_spacy_detector(str(trained)) is load_spacy_detector(str(trained))


def test_a_damaged_pipeline_is_not_said_to_be_missing(installed):
    (installed / "ner" / "model").unlink()
    with pytest.raises(InputError, match=r"can't load the detector en_ner_bc5cdr_md \(.*ner/model.*pip uninstall"):
        load_spacy_detector(PAPERS_MODEL)


@pytest.mark.parametrize("name", ["no_such_pipeline", "numpy", "Django", ".", "a\0b", PAPERS_MODEL])
def test_what_is_no_pipeline_is_named_as_such(name):
    with pytest.raises(InputError, match="not an installed spaCy pipeline"):
        load_spacy_detector(name)


def test_a_pipeline_was_last_written_when_its_newest_file_was(installed):
    later = datetime(2100, 1, 1, tzinfo=UTC)
    os.utime(installed / "ner" / "model", (0, later.timestamp()))
    assert last_written(str(installed)) == later
    assert last_written(PAPERS_MODEL) is last_written(None) is None
