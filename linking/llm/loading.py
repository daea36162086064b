"""Getting the model that the options name, with no surprises."""

from collections.abc import Callable
from functools import cache

from linking.llm import machine
from linking.llm.answers import AnswerStore
from linking.llm.machine import size_in_words, time_in_words
from linking.llm.model import Model, ModelUnavailable
from linking.options import LinkerOptions

DOWNLOAD_BYTES_PER_SECOND = 100e6 / 8
SAMPLE_WORDS = 10_000
# Tokens for each word of text, measured on the BMJ of 1929. One that is written counts as three that are read.
TOKENS_A_WORD = {"retrieval": 0.0, "cbel": 2.0, "onenet": 60.0}
TOKENS_A_WORD_AS_PUBLISHED, TOKENS_A_WORD_TO_DISCOVER = 30.0, 2.5


def tokens_a_word(linker: str, as_published: bool, discover: bool) -> float:
    to_link = TOKENS_A_WORD_AS_PUBLISHED if linker == "cbel" and as_published else TOKENS_A_WORD[linker]
    return to_link + (TOKENS_A_WORD_TO_DISCOVER if discover else 0)


def load_model(
    options: LinkerOptions, store: AnswerStore, say: Callable[[str], None], threads: Callable[[], int] | None = None
) -> Model:
    """Whatever can be refused is refused before the download."""
    from linking.llm import model_file  # the hub's client is slow to import

    try:
        from linking.llm.llama import LlamaModel, has_gpu  # llama-cpp-python is an extra
    except (ImportError, OSError, RuntimeError) as error:
        missing = isinstance(error, ModuleNotFoundError) and error.name == "llama_cpp"
        fault = "is not installed" if missing else f"fails to load ({error})"
        raise ModelUnavailable(
            f"The language model needs llama-cpp-python, which {fault}; "
            "run `make llm` (outside a checkout, `CXXFLAGS=-U__AMX_INT8__ pip install llama-cpp-python`)."
        ) from error

    threads = threads or cache(machine.cores)

    def describe(name: str, size: int) -> str:
        if not has_gpu() or machine.gpu_shares_memory():
            machine.check_memory(name, size)
        return f"{name} is {size_in_words(size)} and needs about {size_in_words(machine.memory_needed(size))} of memory"

    def before_download(name: str, size: int) -> None:
        tokens = SAMPLE_WORDS * tokens_a_word(options.linker, options.as_published, options.discover)
        linking = time_in_words(tokens / machine.likely_speed(size, threads()))
        say(
            f"{describe(name, size)}. Downloading it, once, takes {time_in_words(size / DOWNLOAD_BYTES_PER_SECOND)} "
            f"at 100 Mbit/s. Without a GPU, this machine will then need {linking} for every {SAMPLE_WORDS:,} words."
        )

    path = model_file.find(options.model, before_download)
    device = "the GPU" if has_gpu() else machine.cores_in_words(threads())
    say(f"{describe(path.name, model_file.size(path))}; it runs on {device}.")
    return LlamaModel(path, model_file.digest(path, store), threads, say)
