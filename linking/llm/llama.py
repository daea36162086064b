"""A GGUF model, run in this process by llama.cpp."""

import ctypes
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import llama_cpp
import numpy as np
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from linking.llm import machine, model_file
from linking.llm.model import ModelUnavailable, Prompt, TokenUsage
from linking.llm.prefix_cache import PrefixCache, Tokens

CONTEXT_TOKENS = 4096
PROBE_TOKENS = 32
LIKELY_TOKENS = 64  # shown to the grammar first, since the whole vocabulary takes it longer than a small model's step
MARKUP = llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED
TOKEN_DATA = np.dtype([("id", np.intc), ("logit", np.single), ("p", np.single)], align=True)

# With no layers alone, llama.cpp would still hand the GPU large batches. A main GPU of -1 leaves it no device.
ON_CPU: dict[str, Any] = {"n_gpu_layers": 0, "split_mode": llama_cpp.LLAMA_SPLIT_MODE_NONE, "main_gpu": -1}
ON_GPU: dict[str, Any] = {"n_gpu_layers": -1}

PLACEHOLDER = "\ue000message\ue000"
# Some templates print today's date, which would change the answers overnight.
FIXED_DAY = date(2025, 1, 1)

Answer = TypeVar("Answer")
Sampler = Any  # a pointer whose type llama-cpp-python declares only to type checkers
_log: deque[str] = deque(maxlen=200)


@llama_cpp.llama_log_callback
def _keep_log(level: int, text: bytes, user_data: ctypes.c_void_p) -> None:
    _log.append(text.decode(errors="replace").strip())


def has_gpu() -> bool:
    return llama_cpp.llama_supports_gpu_offload()


@dataclass(frozen=True, slots=True)
class ChatTemplate:
    """A model's own chat template, reduced to the text before and after one message. The default is for a bare model.

    The template sees only a placeholder, so no text of a passage can steer it.
    """

    before: str = ""
    after: str = "\nAnswer:"

    @classmethod
    def render(cls, template: str, bos_token: str, eos_token: str) -> "ChatTemplate":
        """Render a user's turn, the one role that every template has, with thinking switched off."""
        try:
            formatter = Jinja2ChatFormatter(template, eos_token=eos_token, bos_token=bos_token)
            formatter.strftime_now = FIXED_DAY.strftime  # type: ignore[assignment, unused-ignore]
            text = formatter(messages=[{"role": "user", "content": PLACEHOLDER}], enable_thinking=False).prompt
            before, after = text.split(PLACEHOLDER)
        except Exception as error:  # A template is a program, and may raise anything.
            raise ModelUnavailable(f"The model's chat template fails ({error}); name another model.") from error
        # Templates with no switch for thinking open the block themselves.
        return cls(before, after + "\n</think>\n\n" if after.rstrip().endswith("<think>") else after)


class LlamaModel:
    """Decoding is greedy, so no answer depends on a random state. Whenever the GPU fails, the CPU takes over."""

    def __init__(
        self,
        path: Path,
        digest: str,
        threads: Callable[[], int] = machine.cores,
        say: Callable[[str], None] = lambda sentence: None,
    ) -> None:
        self.name, self.digest, self.usage = path.name, digest, TokenUsage()
        self._path, self._threads, self._say = path, threads, say
        self._plain = lru_cache(maxsize=256)(self._tokenize_as_text)
        self._on_gpu, self._is_open = has_gpu(), False
        self._compute(self._try_gpu)
        bos, eos = (self._piece(token) for token in (self._llama.token_bos(), self._llama.token_eos()))
        source = self._llama.metadata.get("tokenizer.chat_template")
        self.template = ChatTemplate.render(source, bos, eos) if source else ChatTemplate()
        add_bos = not (bos and self.template.before.startswith(bos))
        self._before = tuple(self._llama.tokenize(self.template.before.encode(), add_bos=add_bos, special=True))
        self._after = tuple(self._llama.tokenize(self.template.after.encode(), add_bos=False, special=True))

    def tokenize(self, prompt: Prompt) -> tuple[Tokens, ...]:
        """The prompt's parts, inside the chat template. Only the template can yield a special token."""
        parts = [self._plain(part) for part in prompt if part]
        parts[0] = self._before + parts[0]
        parts[-1] += self._after
        return tuple(parts)

    def option_probabilities(self, prompt: Prompt, letters: Sequence[str]) -> list[float]:
        return self._compute(lambda: self._option_probabilities(prompt, letters))

    def generate(self, prompt: Prompt, grammar: str, limit: int) -> str:
        return self._compute(lambda: self._generate(prompt, grammar, limit))

    def speed(self) -> float:
        return self._compute(self._speed)

    def _compute(self, work: Callable[[], Answer]) -> Answer:
        try:
            if not self._is_open:
                self._open()
            threads = self._threads()
            llama_cpp.llama_set_n_threads(self._llama.ctx, threads, threads)
            return work()
        except (RuntimeError, MemoryError, ModelUnavailable):
            if not self._on_gpu:
                raise
        if self._is_open:
            self._llama.close()
        self._on_gpu = self._is_open = False
        machine.check_memory(self.name, model_file.size(self._path))
        answer = self._compute(work)
        self._say(f"The GPU can't run {self.name}, so it runs on {machine.cores_in_words(self._threads())} instead.")
        return answer

    def _open(self) -> None:
        self._llama = _load(self._path, self._on_gpu, self._threads())
        self._vocabulary = llama_cpp.llama_model_get_vocab(self._llama.model)
        self._prefixes = PrefixCache(self._llama)
        self._is_open = True

    def _try_gpu(self) -> None:
        """Metal loads a model that doesn't fit, gives rubbish for the first batch, and fails only on the second."""
        if self._on_gpu:
            for length in (self._llama.n_batch, 1):
                self._prefixes.evaluate((self._probe(length),))
                self._logits()

    def _probe(self, length: int) -> Tokens:
        return self._plain("fever and ague " * length)[:length]

    def _option_probabilities(self, prompt: Prompt, letters: Sequence[str]) -> list[float]:
        with self._timed():
            self._read(prompt, room=0)
            logits = self._logits().astype(float)
        totals = np.array([np.logaddexp.reduce(logits[self._spellings(letter)]) for letter in letters])
        return np.exp(totals - np.logaddexp.reduce(totals)).tolist()

    def _generate(self, prompt: Prompt, grammar: str, limit: int) -> str:
        written: list[int] = []
        with self._timed(), self._sampler(grammar) as sampler:
            self._read(prompt, room=limit)
            while len(written) < limit:
                self._llama.eval(written[-1:])
                token = self._likeliest_allowed(sampler)
                self.usage.generated += 1
                if token is None or llama_cpp.llama_vocab_is_eog(self._vocabulary, token):
                    break
                llama_cpp.llama_sampler_accept(sampler, token)
                written.append(token)
        return self._llama.detokenize(written).decode(errors="replace")

    def _speed(self) -> float:
        probe = self._probe(PROBE_TOKENS)
        self._prefixes.evaluate((probe[:1],))  # brings the weights into memory
        started = time.perf_counter()
        self._prefixes.evaluate((probe,))
        self._logits()
        return len(probe) / (time.perf_counter() - started)

    def _read(self, prompt: Prompt, room: int) -> None:
        parts = self.tokenize(prompt)
        if (needed := sum(map(len, parts)) + room) > CONTEXT_TOKENS:
            raise ValueError(f"a question of {needed} tokens doesn't fit the model's {CONTEXT_TOKENS}")
        self.usage.evaluated += self._prefixes.evaluate(parts)

    def _logits(self) -> np.ndarray:
        logits = np.ctypeslib.as_array(llama_cpp.llama_get_logits_ith(self._llama.ctx, -1), (self._llama.n_vocab(),))
        if np.isnan(logits).any():
            raise RuntimeError(f"{self.name} computes no numbers, so its file may be damaged")
        return logits

    def _likeliest_allowed(self, sampler: Sampler) -> int | None:
        logits = self._logits()
        likely = np.sort(np.argpartition(logits, -LIKELY_TOKENS)[-LIKELY_TOKENS:])
        for tokens in (likely, np.arange(len(logits))):
            data = np.zeros(len(tokens), TOKEN_DATA)
            data["id"], data["logit"] = tokens, logits[tokens]
            pointer = data.ctypes.data_as(llama_cpp.llama_token_data_p)
            array = llama_cpp.llama_token_data_array(data=pointer, size=len(data), selected=-1, sorted=False)
            llama_cpp.llama_sampler_apply(sampler, ctypes.pointer(array))
            if data["logit"].max() > -np.inf:
                return int(data["id"][data["logit"].argmax()])
        return None

    def _tokenize_as_text(self, text: str) -> Tokens:
        tokens: list[int] = []
        for token in self._split(text):
            # Even with special tokens off, llama.cpp parses the "user-defined" ones, such as Qwen3's <think>.
            piece = self._piece(token) if llama_cpp.llama_vocab_get_attr(self._vocabulary, token) & MARKUP else ""
            tokens += [part for letter in piece for part in self._split(letter)] if piece.strip() else [token]
        return tuple(tokens)

    def _split(self, text: str) -> list[int]:
        return self._llama.tokenize(text.encode(errors="replace"), add_bos=False, special=False)

    def _spellings(self, letter: str) -> list[int]:
        return sorted({self._plain(letter)[-1], self._plain(f" {letter}")[-1]})

    def _piece(self, token: int) -> str:
        return llama_cpp.llama_vocab_get_text(self._vocabulary, token).decode(errors="replace") if token >= 0 else ""

    @contextmanager
    def _sampler(self, grammar: str) -> Iterator[Sampler]:
        sampler = llama_cpp.llama_sampler_init_grammar(self._vocabulary, grammar.encode(), b"root")
        if not sampler:
            raise ValueError(f"llama.cpp refuses the grammar {grammar!r}")
        try:
            yield sampler
        finally:
            llama_cpp.llama_sampler_free(sampler)

    @contextmanager
    def _timed(self) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.usage.seconds += time.perf_counter() - started


def _load(path: Path, on_gpu: bool, threads: int) -> llama_cpp.Llama:
    llama_cpp.llama_log_set(_keep_log, ctypes.c_void_p(0))
    _log.clear()
    try:
        return llama_cpp.Llama(
            str(path),
            n_ctx=CONTEXT_TOKENS,
            n_threads=threads,
            n_threads_batch=threads,
            verbose=False,
            **(ON_GPU if on_gpu else ON_CPU),
        )
    except Exception as error:  # Loading also compiles the chat template, which may raise anything.
        raise ModelUnavailable(_why_not_loaded(path, error)) from error


def _why_not_loaded(path: Path, error: Exception) -> str:
    complaints = [line for line in _log if "error" in line or "fail" in line or line.startswith("gguf_")]
    said = " ".join(complaints)
    if any(sign in said for sign in ("file bounds", "failed to read", "gguf_")):
        files = " or ".join(str(part.resolve()) for part in model_file.parts(path))
        return f"{files} is cut off or damaged; delete it and download it again."
    if "alloc" in said or "out of memory" in said or isinstance(error, MemoryError):
        return f"There is too little memory for {path.name}; free some, or name a smaller model."
    cause = complaints[0].rpartition("error loading model: ")[2] if complaints else error
    return f"llama.cpp can't load {path} ({cause}); name another model, or update llama-cpp-python."
