"""What a model asks of this machine, and what the machine has."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

import psutil

from linking.llm.model import ModelUnavailable

# From a model of Qwen3-8B's shape at 4 bits: a file of 5.0 GB took 8.8 GB, and read 11 tokens a second on two cores.
MEMORY_PER_BYTE = 1.65
BYTES_READ_PER_CORE_SECOND = 27.5e9
WORKING_MEMORY = 0.5e9
CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def cores() -> int:
    """The physical cores that this process may use, or fewer if OpenMP has been told so (OMP_NUM_THREADS)."""
    from joblib import cpu_count  # slow to import
    from threadpoolctl import threadpool_info

    allowed = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp"]
    return min([cpu_count(only_physical_cores=True), *allowed])


def allowed_cpus() -> list[int]:
    """Those that this process may run on. Slurm gives each job its own."""
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def share_of_cores(workers: Iterable[list[int]]) -> int:
    """This worker's physical cores, given the `allowed_cpus` of every worker on its machine, itself included.

    OpenMP isn't asked, since Dask tells it to use one thread whatever the machine has.
    """
    from joblib import cpu_count  # slow to import

    own = set(allowed_cpus())
    sharing = sum(not own.isdisjoint(cpus) for cpus in workers)
    return max(cpu_count(only_physical_cores=True) // max(sharing, 1), 1)


def gpu_shares_memory() -> bool:
    """On a Mac, a model on the GPU takes the same memory as on the CPU."""
    return sys.platform == "darwin"


def free_memory() -> int:
    limits = [path.read_text().strip() for path in CONTAINER_LIMITS if path.is_file()]
    taken = psutil.Process().memory_info().rss
    return min([psutil.virtual_memory().available, *(max(int(n) - taken, 0) for n in limits if n.isdigit())])


def memory_needed(file_size: int) -> float:
    return file_size * MEMORY_PER_BYTE + WORKING_MEMORY


def check_memory(name: str, file_size: int) -> None:
    """Refuse a model whose weights can't stay in memory. What it takes beyond them, the system can page out."""
    free = free_memory()
    if free < file_size + WORKING_MEMORY:
        raise ModelUnavailable(
            f"{name} needs about {size_in_words(memory_needed(file_size))} of memory and {size_in_words(free)} is "
            "free; close other programs, or name a smaller model with --model."
        )


def likely_speed(file_size: int, threads: int) -> float:
    """Tokens read in a second without a GPU, for a model that isn't here yet."""
    return BYTES_READ_PER_CORE_SECOND * threads / max(file_size, 1)


def cores_in_words(count: int) -> str:
    return "one core" if count == 1 else f"{count} cores"


def size_in_words(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.{0 if size >= 1e7 else 1}f} MB"


def time_in_words(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"about {round(seconds / length)} {unit}"
    return "about a minute" if seconds >= 45 else "under a minute"
