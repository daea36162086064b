"""Linking documents on a Dask cluster. Workers get the ontology from the coordinator and need no database."""

import logging
import tempfile
import time
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any

from distributed import Client, KilledWorker, LocalCluster, Worker, WorkerPlugin, as_completed, get_client, get_worker
from distributed.comm import get_address_host
from toolz import identity

from linking.linkers import build_linker
from linking.llm import machine
from linking.options import LinkerOptions
from linking.pipeline import Pipeline
from linking.records import DocumentText, LinkedPassage, Provenance
from linking.software import SOFTWARE
from ontology.errors import InputError
from ontology.languages import load_language
from ontology.lexicon import Lexicon, Sense
from ontology.release import Release
from ontology.search import ConceptSearch
from ontology.semantic import Embeddings

CONNECT_SECONDS = 10
TASKS_A_WORKER = 3  # under way at once: enough to keep it busy, and memory does not grow with the corpus
LONG_DOCUMENT = 100  # passages; a longer one travels by itself, and not with each of its batches
RECOUNT_SECONDS = 30  # how soon a worker notices that others have joined or left its machine
SAME_INSTALLATION = "give every worker the same Nosograph, detector and model as this machine"

Batch = tuple[DocumentText, list[int]]


@dataclass(frozen=True)
class WorkerSpec:
    """All that a worker needs to build the coordinator's linker, but for the models' weights."""

    digest: str
    files: Mapping[str, bytes]  # the release's folder
    senses: tuple[Sense, ...]
    language: str  # its code
    embedding_model: str | None
    options: LinkerOptions
    provenance: Provenance
    cache: Path | None

    @classmethod
    def describe(
        cls, search: ConceptSearch, options: LinkerOptions, provenance: Provenance, cache: Path | None
    ) -> "WorkerSpec":
        folder = search.release.folder
        files = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
        model = search.embeddings.model_name if search.embeddings and search.semantic else None
        # The coordinator may have fallen back to retrieval. A worker never does so by itself.
        options = replace(options, linker=options.linker if provenance.model_hash else "retrieval", may_fall_back=False)
        senses = tuple(search.lexicon)
        return cls(search.release.digest, files, senses, search.language.code, model, options, provenance, cache)

    def build(self, folder: Path, threads: Callable[[], int] | None = None) -> Pipeline:
        """Refuses to make a linker that would be another run's."""
        wanted = _facts(self.provenance)
        _refuse_differences({name: wanted.get(name) for name in SOFTWARE}, SOFTWARE)  # before a download or an exam
        for name, data in self.files.items():
            path = folder / self.digest / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        release = Release(folder / self.digest)
        embeddings = Embeddings(release, self.embedding_model) if self.embedding_model else None
        if embeddings:
            embeddings.load()
        search = ConceptSearch(release, Lexicon(self.senses, load_language(self.language)), embeddings)
        linker = build_linker(search, self.options, self.cache or folder / "cache", lambda message: None, threads)
        _refuse_differences(wanted, _facts(linker.provenance))
        return linker


def _facts(provenance: Provenance) -> dict[str, Any]:
    facts = asdict(provenance)
    parameters, exam = facts.pop("parameters"), facts.pop("exam")
    exam.pop("summary", None)
    return facts | {f"exam {name}": value for name, value in exam.items()} | parameters


def _refuse_differences(coordinator: Mapping[str, Any], worker: Mapping[str, Any]) -> None:
    differences = [
        f"{name.replace('_', ' ')}: {worker.get(name)} there, {coordinator.get(name)} here"
        for name in {**coordinator, **worker}
        if worker.get(name) != coordinator.get(name)
    ]
    if not differences:
        return
    cure = SAME_INSTALLATION
    is_same_model = coordinator.get("model_hash") == worker.get("model_hash")
    if is_same_model and coordinator.get("exam right") != worker.get("exam right"):
        cure = "an exam can come out differently on other hardware, so run prelink on a machine like the workers"
    raise InputError(f"A worker would link differently and is refused ({'; '.join(differences)}); {cure}.")


def _threads() -> int:
    return _share_of_cores(int(time.monotonic() // RECOUNT_SECONDS), get_worker().address)


@lru_cache(maxsize=1)
def _share_of_cores(period: int, address: str) -> int:
    client = get_client()
    neighbours = [other for other in client.nthreads() if get_address_host(other) == get_address_host(address)]
    return machine.share_of_cores(client.run(machine.allowed_cpus, workers=neighbours, on_error="ignore").values())


class LinkerPlugin(WorkerPlugin):
    """Reaches every worker, also those that join later, and builds its linker once."""

    def __init__(self, spec: WorkerSpec) -> None:
        self._spec = spec

    def setup(self, worker: Worker) -> None:
        self._folder = tempfile.TemporaryDirectory(dir=worker.local_directory)
        self._lock = Lock()  # a model serves one thread at a time

    def teardown(self, worker: Worker) -> None:
        self._folder.cleanup()

    @cached_property
    def _linker(self) -> Pipeline:
        return self._spec.build(Path(self._folder.name), _threads)

    def link(self, document: DocumentText, wanted: list[int]) -> list[LinkedPassage]:
        with self._lock:
            return list(self._linker.link(document, wanted))


def link_on_cluster(
    batches: Iterable[Batch], spec: WorkerSpec, scheduler: str | None, workers: int | None, say: Callable[[str], None]
) -> Generator[LinkedPassage, None, None]:
    """Use the cluster at `scheduler`, or start `workers` here. Dask does a lost worker's batches again."""
    name = f"nosograph-{uuid.uuid4()}"
    with _connected(scheduler, workers) as client:
        waiting = _task_arguments(batches, client)
        under_way, passages = as_completed(), dict[object, list[int]]()
        try:
            with _explained():
                client.register_plugin(LinkerPlugin(spec), name=name)
            if not client.nthreads():
                say("Waiting for a worker to join the cluster.")
            while True:
                room = TASKS_A_WORKER * max(len(client.nthreads()), 1) - len(passages)
                for document, wanted in islice(waiting, max(room, 0)):
                    future = client.submit(_link, name, document, _Opaque(wanted), pure=False)
                    passages[future] = wanted
                    under_way.add(future)
                if not passages:
                    return
                done = next(under_way)
                yield from _results(done, passages.pop(done))
        finally:
            with suppress(Exception):  # the scheduler may be what was lost, or a worker may never have had it
                client.unregister_worker_plugin(name)


class _Opaque:
    """Dask would search a dataclass or a list for tasks, passage by passage."""

    def __init__(self, contents: Any) -> None:
        self.contents = contents


def _task_arguments(batches: Iterable[Batch], client: Client) -> Iterator[tuple[Any, list[int]]]:
    """A long document becomes a task's result, which each worker fetches once, and which outlives a lost worker."""
    last, argument = None, None
    for document, wanted in batches:
        if document.digest != last:
            last, argument = document.digest, _Opaque(document)
            if len(document.passages) > LONG_DOCUMENT:
                argument = client.submit(identity, argument, pure=False)
        yield argument, wanted


def _link(name: str, document: _Opaque, wanted: _Opaque) -> list[LinkedPassage]:
    return get_worker().plugins[name].link(document.contents, wanted.contents)


def _results(done: Any, wanted: list[int]) -> list[LinkedPassage]:
    with _explained():
        try:
            return done.result()
        except KilledWorker:
            return [LinkedPassage(pk, (), error="every worker that tried it died") for pk in wanted]


@contextmanager
def _explained() -> Iterator[None]:
    """A worker whose Nosograph is missing or far from this one fails before it can compare anything."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".partition("\n")[0]
        raise InputError(f"The cluster failed ({cause}); see that it is running, and {SAME_INSTALLATION}.") from error


@contextmanager
def _connected(scheduler: str | None, workers: int | None) -> Iterator[Client]:
    if scheduler:
        try:
            client = Client(scheduler, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {scheduler}.") from error
        with client:
            yield client
        return
    logging.getLogger("distributed").setLevel(logging.ERROR)  # `silence_logs` reaches only Dask's own handlers
    share = str(machine.share_of_cores([machine.allowed_cpus()] * (workers or 1)))
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        memory_limit=None,  # a mapped model counts as the worker's own, and Dask would restart it for ever
        silence_logs=logging.ERROR,
        env={"OMP_NUM_THREADS": share, "MKL_NUM_THREADS": share},  # for torch, which embeds what is searched for
    )
    with cluster, Client(cluster) as client:
        yield client
