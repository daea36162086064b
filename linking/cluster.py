"""Linking documents on a Dask cluster. Workers get the ontology from the coordinator and need no database."""

import logging
import tempfile
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from threading import Lock

from dask.system import CPU_COUNT
from distributed import Client, KilledWorker, LocalCluster, Worker, WorkerPlugin, as_completed, get_worker

from linking.linkers import make_linker
from linking.options import LinkerOptions
from linking.records import DocumentText, LinkedPassage, Linker, Provenance
from ontology.embeddings import Embeddings
from ontology.errors import InputError
from ontology.lexicon import Lexicon, Sense
from ontology.release import Release
from ontology.search import ConceptSearch

CONNECT_SECONDS = 10
TASKS_A_WORKER = 3  # under way at once: enough to keep it busy, and memory does not grow with the corpus

Portion = tuple[DocumentText, list[int]]


@dataclass(frozen=True)
class Kit:
    """All that a worker needs to build the coordinator's linker, but for the models' weights."""

    digest: str
    files: Mapping[str, bytes]  # the release's folder
    senses: tuple[Sense, ...]
    embedding_model: str | None
    options: LinkerOptions
    provenance: Provenance
    cache: Path | None

    @classmethod
    def pack(cls, search: ConceptSearch, options: LinkerOptions, provenance: Provenance, cache: Path | None) -> "Kit":
        folder = search.release.folder
        files = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
        model = search.embeddings.model_name if search.embeddings and search.semantic else None
        return cls(search.release.digest, files, tuple(search.lexicon), model, options, provenance, cache)

    def unpack(self, folder: Path) -> Linker:
        for name, data in self.files.items():
            path = folder / self.digest / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        release = Release(folder / self.digest)
        embeddings = Embeddings(release, self.embedding_model) if self.embedding_model else None
        if embeddings:
            embeddings.load()
        search = ConceptSearch(release, Lexicon(self.senses), embeddings)
        linker = make_linker(search, self.options, self.cache or folder / "cache", lambda message: None)
        # An exam may come out a little differently on other hardware; anything else would be another run.
        own = self.provenance
        if replace(linker.provenance, exam=own.exam, parameters=own.parameters, model=own.model) != own:
            raise InputError("A worker has another model, detector or version than this machine; install the same.")
        return linker


class Bench(WorkerPlugin):
    """Reaches every worker, also those that join later, and builds its linker once."""

    def __init__(self, kit: Kit) -> None:
        self._kit = kit

    def setup(self, worker: Worker) -> None:
        self._folder = tempfile.TemporaryDirectory(dir=worker.local_directory)
        self._turn = Lock()  # a model serves one thread at a time

    def teardown(self, worker: Worker) -> None:
        self._folder.cleanup()

    @cached_property
    def _linker(self) -> Linker:
        return self._kit.unpack(Path(self._folder.name))

    def link(self, document: DocumentText, wanted: list[int]) -> list[LinkedPassage]:
        with self._turn:
            return list(self._linker.link(document, wanted))


def link_on_cluster(
    portions: Iterable[Portion], kit: Kit, scheduler: str | None, workers: int | None, say: Callable[[str], None]
) -> Generator[LinkedPassage, None, None]:
    """Use the cluster at `scheduler`, or start `workers` here. Dask does a lost worker's portions again."""
    name, waiting = f"nosograph-{uuid.uuid4()}", iter(portions)
    with _connected(scheduler, workers) as client:
        client.register_plugin(Bench(kit), name=name)
        if not client.nthreads():
            say("Waiting for a worker to join the cluster.")
        under_way, passages = as_completed(), dict[object, list[int]]()
        try:
            while True:
                room = TASKS_A_WORKER * max(len(client.nthreads()), 1) - len(passages)
                for document, wanted in islice(waiting, max(room, 0)):
                    future = client.submit(_link, name, _Parcel(document, wanted), pure=False)
                    passages[future] = wanted
                    under_way.add(future)
                if not passages:
                    return
                done = next(under_way)
                wanted = passages.pop(done)
                try:
                    yield from done.result()
                except KilledWorker:
                    yield from (LinkedPassage(pk, (), error="every worker that tried it died") for pk in wanted)
        finally:
            with suppress(OSError):  # the scheduler may be what was lost
                client.unregister_worker_plugin(name)


class _Parcel:
    """Dask would search a dataclass or a list for tasks, passage by passage."""

    def __init__(self, document: DocumentText, wanted: list[int]) -> None:
        self.document, self.wanted = document, wanted


def _link(name: str, parcel: _Parcel) -> list[LinkedPassage]:
    return get_worker().plugins[name].link(parcel.document, parcel.wanted)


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
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        memory_limit=None,  # a mapped model counts as the worker's own, and Dask would restart it for ever
        silence_logs=logging.ERROR,
        env={"OMP_NUM_THREADS": str(max(CPU_COUNT // (workers or 1), 1))},
    )
    with cluster, Client(cluster) as client:
        yield client
