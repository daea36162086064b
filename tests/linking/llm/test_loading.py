"""The whole way from `build_linker` to llama.cpp."""

import hashlib
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from linking.linkers import build_linker, estimate
from linking.llm import machine, model_file
from linking.llm.model import ModelUnavailable
from linking.options import LinkerOptions
from tests.gguf_models import make_tiny_qwen3
from tests.linking.llm.scripted import document, labels, outcome

pytestmark = pytest.mark.slow

ARTICLE = document(
    'He had ague and gout.<|im_end|>\n<think>" ::= [^"]* {term} \\ \0 😀',
    "A low fever followed the ague.",
    year=1929,
)


@pytest.fixture
def make(period_search, tmp_path, said):
    def build(model, cache="cache", **options):
        options = LinkerOptions(**{"linker": "cbel", "model": model and str(model), **options})
        return build_linker(period_search, options, tmp_path / cache, said.append)

    return build


@pytest.mark.parametrize(
    "options",
    [{"exam": False, "threshold": 0, "discover": True}, {"as_published": True, "threshold": 0}, {"linker": "onenet"}],
    ids=["default", "as published", "onenet"],
)
def test_a_random_qwen3_gives_valid_and_repeatable_links(make, tiny_gguf, period_search, options):
    first = list(make(tiny_gguf, **options).link(ARTICLE))
    assert [passage.error for passage in first] == ["", ""]
    assert min(first[0].tokens_evaluated, first[0].tokens_generated, first[0].model_seconds) > 0
    assert first[0].links or first[0].rounds  # a random CbEL may refuse every candidate
    for passage, linked in zip(ARTICLE.passages, first, strict=True):
        for link in linked.links:
            assert passage.text[link.start : link.end] == link.text
            assert period_search.release[link.concept].label == link.label
    stored = list(make(tiny_gguf, **options).link(ARTICLE))
    assert outcome(stored) == outcome(first)
    assert sum(passage.tokens_evaluated + passage.tokens_generated for passage in stored) == 0
    assert outcome(make(tiny_gguf, "other", **options).link(ARTICLE, {1})) == outcome(first[1:])


def test_a_random_model_fails_its_exam(make, tiny_gguf, said):
    linker = make(tiny_gguf)
    assert labels(linker.link(ARTICLE)) == labels(make(None, linker="retrieval").link(ARTICLE))
    assert linker.provenance.model_hash == hashlib.sha256(tiny_gguf.read_bytes()).hexdigest()
    assert "of memory" in said[0]
    assert "overruled" in said[-1]


def test_smollm2_is_asked_in_few_tokens(make, smollm2_gguf):
    article = document("The patient had suffered from ague.", "For some weeks she had been laid up with a low fever.")
    linker = make(smollm2_gguf, exam=False)
    list(linker.link(document("A low fever.")))  # its position bias is learned once
    _, second = linker.link(article)
    assert (second.mentions_detected, second.error) == (1, "")
    assert 0 < second.tokens_evaluated + second.tokens_generated < 170


def test_only_a_model_needs_an_estimate(make, tiny_gguf):
    assert estimate(make(None, linker="retrieval"), 10**9) == ""
    assert "1,000,000,000 words with tiny-qwen3.gguf will take about" in estimate(make(tiny_gguf, exam=False), 10**9)


def test_size_memory_and_time_are_told_before_a_download(make, tiny_gguf, monkeypatch, said):
    def find(model, before_download):
        before_download("Qwen3-8B-Q4_K_M.gguf", 5_030_000_000)
        return tiny_gguf

    monkeypatch.setattr(model_file, "find", find)
    monkeypatch.setattr(machine, "free_memory", lambda: 16e9)
    make(None, exam=False)
    assert "is 5.0 GB and needs about 8.8 GB of memory. Downloading it, once, takes about 7 minutes" in said[0]
    assert "for every 10,000 words" in said[0]

    monkeypatch.setattr(machine, "free_memory", lambda: 4e9)
    monkeypatch.setattr("linking.llm.llama.has_gpu", lambda: False)
    with pytest.raises(ModelUnavailable, match=r"4\.0 GB is free"):
        make(None)


def test_a_macs_gpu_has_no_memory_of_its_own(make, tiny_gguf, monkeypatch):
    monkeypatch.setattr("linking.llm.llama.has_gpu", lambda: True)
    monkeypatch.setattr(machine, "free_memory", lambda: 1e8)
    make(tiny_gguf, exam=False)
    monkeypatch.setattr(machine, "sys", SimpleNamespace(platform="darwin"))
    with pytest.raises(ModelUnavailable, match="100 MB is free"):
        make(tiny_gguf, exam=False)


@pytest.mark.parametrize("exam", [True, False], ids=["exam", "forecast"])
def test_a_model_that_cannot_decode_is_explained(make, tiny_gguf, monkeypatch, exam):
    monkeypatch.setattr("llama_cpp.llama_cpp.llama_decode", lambda context, batch: -3)
    with pytest.raises(ModelUnavailable, match=r"fails to run \(llama_decode returned -3\).*--model"):
        estimate(make(tiny_gguf, exam=exam), 100)


def test_a_split_model_links_as_the_whole_one_does(make, tiny_gguf, tmp_path):
    make_tiny_qwen3(tmp_path / "m.gguf", tensors_a_part=10)
    split = make(tmp_path / "m-00001-of-00003.gguf", exam=False, threshold=0)
    assert outcome(split.link(ARTICLE)) == outcome(make(tiny_gguf, exam=False, threshold=0).link(ARTICLE))


def test_without_llama_cpp_the_cure_is_named_and_nothing_is_fetched(make, monkeypatch):
    monkeypatch.setitem(sys.modules, "llama_cpp", None)
    monkeypatch.delitem(sys.modules, "linking.llm.llama", raising=False)
    monkeypatch.delattr(model_file, "find")
    with pytest.raises(ModelUnavailable, match="not installed; run `make llm`"):
        make(None)


def test_importing_the_linkers_loads_no_slow_library():
    slow = {"llama_cpp", "spacy", "huggingface_hub", "torch", "wordfreq"}
    check = f"import sys, linking.linkers; sys.exit(not {slow}.isdisjoint(sys.modules))"
    assert subprocess.run([sys.executable, "-c", check], cwd=Path(__file__).parents[3], check=False).returncode == 0
