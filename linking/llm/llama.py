"""A GGUF model, run in this process by llama.cpp."""

import ctypes
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np

from linking.llm import machine
from linking.llm.chat_template import ChatTemplate
from linking.llm.errors import ModelUnavailable
from linking.llm.model import Prompt, Usage
from linking.llm.prefix_cache import PrefixCache, Tokens

CONTEXT_TOKENS = 4096
PROBE_TOKENS = 32
LIKELY_TOKENS = 64  # shown to the grammar first, since the whole vocabulary takes it longer than a small model's step
MARKUP = llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED
TOKEN_DATA = np.dtype([("id", np.intc), ("logit", np.single), ("p", np.single)], align=True)

Sampler = Any  # a pointer whose type llama-cpp-python declares only to type checkers
_log: deque[str] = deque(maxlen=200)


@llama_cpp.llama_log_callback
def _keep_log(level: int, text: bytes, user_data: ctypes.c_void_p) -> None:
    _log.append(text.decode(errors="replace").strip())


def has_gpu() -> bool:
    return llama_cpp.llama_supports_gpu_offload()


class LlamaModel:
    """Decoding is greedy, so no answer depends on a random state."""

    def __init__(self, path: Path, digest: str) -> None:
        self.name, self.digest, self.usage = path.name, digest, Usage()
        self._llama = _load(path)
        self._vocabulary = llama_cpp.llama_model_get_vocab(self._llama.model)
        self._prefixes = PrefixCache(self._llama)
        self._plain = lru_cache(maxsize=256)(self._tokenize_as_text)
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

    def weigh(self, prompt: Prompt, letters: Sequence[str]) -> list[float]:
        with self._timed():
            self._read(prompt, room=0)
            logits = self._logits().astype(float)
        totals = np.array([np.logaddexp.reduce(logits[self._spellings(letter)]) for letter in letters])
        return np.exp(totals - np.logaddexp.reduce(totals)).tolist()

    def write(self, prompt: Prompt, grammar: str, limit: int) -> str:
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

    def speed(self) -> float:
        probe = self._plain("fever and ague " * PROBE_TOKENS)[:PROBE_TOKENS]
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
            raise ValueError(f"{self.name} computes no numbers, so its file may be damaged")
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


def _load(path: Path) -> llama_cpp.Llama:
    llama_cpp.llama_log_set(_keep_log, ctypes.c_void_p(0))
    _log.clear()
    threads = machine.cores()
    try:
        return llama_cpp.Llama(
            str(path),
            n_ctx=CONTEXT_TOKENS,
            n_gpu_layers=-1 if has_gpu() else 0,
            n_threads=threads,
            n_threads_batch=threads,
            verbose=False,
        )
    except Exception as error:  # Loading also compiles the chat template, which may raise anything.
        raise ModelUnavailable(_why_not_loaded(path, error)) from error


def _why_not_loaded(path: Path, error: Exception) -> str:
    complaints = [line for line in _log if "error" in line or "fail" in line or line.startswith("gguf_")]
    said = " ".join(complaints)
    if any(sign in said for sign in ("file bounds", "failed to read", "gguf_")):
        return f"{path.resolve()} is cut off or damaged; delete it and download it again."
    if "alloc" in said or "out of memory" in said or isinstance(error, MemoryError):
        where = " on the GPU" if has_gpu() else ""
        return f"There is too little memory{where} for {path.name}; free some, or name a smaller model."
    cause = complaints[0].rpartition("error loading model: ")[2] if complaints else error
    return f"llama.cpp can't load {path} ({cause}); name another model, or update llama-cpp-python."
