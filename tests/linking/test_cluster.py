from dataclasses import replace

import joblib
import pytest

from linking.detection.dictionary import DictionaryDetector

pytest.importorskip("distributed", reason="Dask is not installed")

from distributed import LocalCluster

from linking import cluster
from linking.cluster import WorkerSpec, link_on_cluster
from linking.linkers import retrieval_linker
from linking.llm import loading, machine
from linking.options import LinkerOptions
from linking.records import DocumentText, PassageText
from ontology.errors import InputError
from ontology.languages import load_language
from ontology.lexicon import Lexicon
from ontology.search import ConceptSearch
from tests.linking.llm.scripted import ScriptedModel, document

pytestmark = pytest.mark.slow

OPTIONS = LinkerOptions()


@pytest.fixture(scope="module")
def search(starter_release):
    return ConceptSearch(starter_release, Lexicon.empty(load_language("en")))


@pytest.fixture(scope="module")
def spec(search):
    return WorkerSpec.describe(search, OPTIONS, retrieval_linker(search, OPTIONS).provenance, None)


@pytest.fixture(scope="module")
def link():
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as running:
        yield lambda batches, spec: list(link_on_cluster(batches, spec, running.scheduler_address, None, print))


def with_parameters(spec, **changes):
    return replace(spec, provenance=replace(spec.provenance, parameters={**spec.provenance.parameters, **changes}))


@pytest.mark.parametrize("name", ["nosograph", "code", "rules", "weights", "threshold", "detector_hash"])
def test_a_worker_that_differs_is_refused_and_the_difference_is_named(link, spec, name):
    with pytest.raises(InputError, match=rf"is refused \({name.replace('_', ' ')}: \S+ there, other here\); give"):
        link([(document("Gout."), [0])], with_parameters(spec, **{name: "other"}))


def test_a_worker_with_another_exam_is_refused(link, spec):
    examined = replace(spec, provenance=replace(spec.provenance, exam={"right": 30}))
    with pytest.raises(InputError, match=r"exam right: None there, 30 here.*other hardware"):
        link([(document("Gout."), [0])], examined)


def test_a_worker_that_cannot_even_compare_is_explained(link, spec, monkeypatch):
    monkeypatch.delattr(WorkerSpec, "build")
    with pytest.raises(InputError, match=r"AttributeError.*the same Nosograph"):
        link([(document("Gout."), [0])], spec)


def test_a_long_document_is_not_sent_or_read_again_for_each_batch(link, spec, search, monkeypatch):
    texts = [*["He had TF."] * cluster.LONG_DOCUMENT, "It was typhoid fever (TF)."]
    long = DocumentText("book", tuple(PassageText(*pair) for pair in enumerate(texts)))
    alone = list(retrieval_linker(search, OPTIONS).link(long))
    sent, read, glossary = [], [], DictionaryDetector.read_glossary
    monkeypatch.setattr(DocumentText, "__getstate__", lambda self: sent.append(1) or vars(self), raising=False)
    monkeypatch.setattr(DictionaryDetector, "read_glossary", lambda *arguments: read.append(1) or glossary(*arguments))
    linked = link([(long, [number]) for number in range(len(texts))], spec)
    assert sorted(linked, key=lambda passage: passage.id) == alone
    assert len(read) <= 2
    assert len(sent) < len(texts) / 4


def test_workers_on_one_machine_share_its_cores_whatever_openmp_was_told(link, search, tmp_path, monkeypatch):
    shares = []

    def load_model(options, store, say, threads):
        shares.extend([threads()] if threads else [])
        return ScriptedModel()

    monkeypatch.setattr(loading, "load_model", load_model)
    monkeypatch.setattr(joblib, "cpu_count", lambda only_physical_cores: 8)
    options = LinkerOptions("cbel", exam=False)
    provenance = cluster.build_linker(search, options, tmp_path, print).provenance
    link([(document("Nothing."), [0])], WorkerSpec.describe(search, options, provenance, tmp_path))
    assert shares == [4]


def test_a_worker_shares_only_with_those_on_its_own_cpus(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda only_physical_cores: 4)
    monkeypatch.setattr(machine, "allowed_cpus", lambda: [0, 1, 2, 3])
    assert machine.share_of_cores([[0, 1, 2, 3], [4, 5, 6, 7]]) == 4
    assert machine.share_of_cores([[0, 1, 2, 3]] * 2) == 2
    assert machine.share_of_cores([[0, 1, 2, 3]] * 9) == 1


def test_a_worker_never_falls_back_by_itself(search, spec):
    with_model = replace(spec.provenance, linker="cbel", model_hash="abc")
    options = WorkerSpec.describe(search, LinkerOptions("cbel", may_fall_back=True), with_model, None).options
    assert (options.linker, options.may_fall_back) == ("cbel", False)


def test_dropped_candidates_come_back_from_the_workers(link, search):
    options, text = LinkerOptions(threshold=0.999), document("He had gout.")
    linker = retrieval_linker(search, options)
    [here], [there] = (
        linker.link(text),
        link([(text, [0])], WorkerSpec.describe(search, options, linker.provenance, None)),
    )
    assert here.dropped and there.dropped == here.dropped
