from io import StringIO

import pytest
import spacy
from django.core.management import CommandError, call_command

from annotator.models import Coverage, Document, Run, Suggestion
from annotator.runs import pending
from linking.detection.dictionary import DictionaryDetector
from linking.evidence import WEIGHTS
from linking.llm import loading
from linking.llm.model import ModelUnavailable
from linking.pipeline import Pipeline
from linking.records import LinkedPassage
from tests.builders import make_passages, read

TEXTS = ["He had measles.", "She died of phthisis.", "Nothing was amiss.", "Gout and asthma ran in the family."]


@pytest.fixture
def passages(corpus):
    return make_passages(corpus, *TEXTS, name="BMJ_1929_01.txt")


@pytest.fixture
def no_model(monkeypatch):
    def refuse(*_):
        raise ModelUnavailable("The model is away.")

    monkeypatch.setattr(loading, "load_model", refuse)


def prelink(*arguments, selector="BMJ_1929"):
    said = StringIO()
    call_command("prelink", selector, *map(str, arguments), stdout=said, stderr=said)
    return said.getvalue()


def found():
    return sorted(Suggestion.objects.values_list("passage__number", "text"))


EVERYTHING = [(1, "measles"), (2, "phthisis"), (4, "Gout"), (4, "asthma")]


def test_a_run_stores_suggestions_and_how_to_repeat_it(passages, site):
    assert "4 suggestions for 4 passages" in prelink("--linker", "retrieval")
    run = Run.objects.get()
    assert (run.linker, run.release, run.coverage.count()) == ("retrieval", site.digest, 4)
    assert [suggestion.text for suggestion in run.suggestions.filter(from_lexicon=True)] == ["phthisis"]
    assert found() == EVERYTHING


def test_the_same_command_goes_on_with_the_same_run(passages):
    prelink("--linker", "retrieval", "--limit", 2)
    assert found() == EVERYTHING[:2]
    prelink("--linker", "retrieval")
    assert "already" in prelink("--linker", "retrieval")
    assert (found(), Run.objects.count()) == (EVERYTHING, 1)


def test_other_parameters_make_another_run(passages):
    prelink("--linker", "retrieval")
    prelink("--linker", "retrieval", "--threshold", 0.1)
    assert Run.objects.count() == 2


@pytest.mark.slow
def test_a_detector_retrained_at_the_same_path_makes_another_run(passages, tmp_path):
    def train(phrase):
        nlp = spacy.blank("en")
        nlp.add_pipe("entity_ruler").add_patterns([{"label": "DISEASE", "pattern": phrase}])
        nlp.to_disk(tmp_path)
        return prelink("--linker", "retrieval", "--detector", tmp_path)

    assert ["already" in train(phrase) for phrase in ("amiss", "amiss", "family")] == [False, True, False]


def test_other_weights_make_another_run(passages, monkeypatch):
    prelink("--linker", "retrieval")
    monkeypatch.setitem(WEIGHTS, "start", WEIGHTS["start"] + 1)
    assert "already" not in prelink("--linker", "retrieval")


def counted(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(name) or original(*arguments))
    return calls


def test_a_long_documents_glossary_is_made_once_for_all_its_batches(corpus, monkeypatch):
    make_passages(corpus, *["He had TF."] * 9, "It was typhoid fever (TF).", name="BMJ_1929_01.txt")
    monkeypatch.setattr(pending, "BATCH_SIZE", 2)
    glossaries = counted(monkeypatch, DictionaryDetector, "read_glossary")
    prelink("--linker", "retrieval")
    assert len(glossaries) == 1
    assert Suggestion.objects.filter(text="TF", label="typhoid fever").count() == 10


def test_a_queue_that_jumps_between_documents_reads_each_a_few_times_and_keeps_its_head(corpus, monkeypatch):
    documents = [make_passages(corpus, *(f"Case {n}." for n in range(60)), name=f"BMJ_1929_{d}.txt") for d in "ab"]
    queue = [passage.pk for pair in zip(*documents, strict=True) for passage in pair]
    for rank, pk in enumerate(queue):
        corpus.passages.filter(pk=pk).update(rank=rank)
    readings = counted(monkeypatch, Document, "as_text")
    prelink("--linker", "retrieval")
    done = list(Coverage.objects.order_by("pk").values_list("passage", flat=True))
    assert len(readings) <= 8
    assert sorted(done) == sorted(queue)
    assert all(done.index(pk) < 4 * place for place, pk in enumerate(queue, 1))


def test_passages_that_experts_reach_first_go_first(passages, corpus):
    corpus.passages.filter(number=4).update(rank=-1)
    prelink("--linker", "retrieval", "--limit", 1)
    assert found() == EVERYTHING[2:]


def test_ctrl_c_keeps_finished_passages(passages, monkeypatch):
    link = Pipeline.link

    def interrupted(self, document, wanted):
        yield next(link(self, document, wanted))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Pipeline, "link", interrupted)
        with pytest.raises(CommandError, match="goes on from here"):
            prelink("--linker", "retrieval")
    assert found() == EVERYTHING[:1]
    prelink("--linker", "retrieval")
    assert found() == EVERYTHING


def test_a_failing_passage_stops_no_other_and_is_tried_again(passages, monkeypatch):
    link = Pipeline.link

    def failing(self, document, wanted):
        for result in link(self, document, wanted):
            yield LinkedPassage(result.id, (), error="no memory") if result.id == passages[0].pk else result

    with monkeypatch.context() as patch:
        patch.setattr(Pipeline, "link", failing)
        with pytest.raises(CommandError, match="could not be linked"):
            prelink("--linker", "retrieval")
    assert found() == EVERYTHING[1:]
    prelink("--linker", "retrieval")
    assert found() == EVERYTHING


def test_without_the_default_model_retrieval_runs_under_its_own_name(passages, no_model):
    said = prelink()
    assert "The model is away." in said
    assert Run.objects.get().linker == "retrieval"


@pytest.mark.parametrize("named", [("--linker", "cbel"), ("--model", "own.gguf"), ("--as-published",)])
def test_what_was_named_is_never_replaced(passages, no_model, named):
    with pytest.raises(CommandError, match="The model is away"):
        prelink(*named)
    assert not Run.objects.exists()


@pytest.mark.slow
def test_cbel_runs_on_llama_cpp_and_records_its_model(passages, tiny_gguf):
    prelink("--model", tiny_gguf, "--as-published", "--limit", 1)
    run = Run.objects.get()
    assert (run.linker, run.mode, len(run.model_hash)) == ("cbel", "as-published", 64)
    assert run.tokens_evaluated > 0


@pytest.mark.slow
def test_a_run_whose_model_fails_its_exam_is_called_retrieval(passages, tiny_gguf):
    said = prelink("--linker", "cbel", "--model", tiny_gguf)
    run = Run.objects.get()
    assert str(run) == f"Run {run.pk}: retrieval"
    assert run.exam["summary"] in said
    assert (run.exam["model"], run.exam["overruled"], found()) == (tiny_gguf.name, True, EVERYTHING)


def test_an_unknown_selector_names_the_corpora(passages):
    with pytest.raises(CommandError, match="corpora: Journal"):
        prelink("--linker", "retrieval", selector="Lancet")


def test_a_run_that_learns_records_what_it_learned_from_and_leaves_their_gold_alone(corpus, expert, teammate):
    (teacher,) = make_passages(corpus, "A case of the blue staggers.")
    (pupil,) = make_passages(corpus, "Another had the blue staggers.")
    for user in (expert, teammate):
        read(user, teacher, {"blue staggers": "DOID:8622"})
    prelink("--linker", "retrieval", "--learn", selector="Journal")
    assert list(Run.objects.get().learned_from.all()) == [teacher.document]
    assert Coverage.objects.get().passage == pupil
    assert list(Suggestion.objects.values_list("text", "concept")) == [("blue staggers", "DOID:8622")]


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_suggestions(passages, corpus):
    from distributed import LocalCluster

    make_passages(corpus, "Scarlatina and mumps were rife.", name="BMJ_1929_02.txt")
    columns = ("passage", "start", "end", "concept", "confidence", "reason")
    prelink("--linker", "retrieval")
    alone = sorted(Suggestion.objects.values_list(*columns))
    Run.objects.all().delete()
    options = {"n_workers": 2, "processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster:
        prelink("--linker", "retrieval", "--scheduler", cluster.scheduler_address)
    assert sorted(Suggestion.objects.values_list(*columns)) == alone
    assert len(alone) == 6
