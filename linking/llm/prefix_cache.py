"""Evaluating a prompt without evaluating again what it shares with earlier ones."""

import ctypes
from itertools import takewhile

import llama_cpp

Tokens = tuple[int, ...]
Parts = tuple[Tokens, ...]

MOST_SAVED_BYTES = 300_000_000  # about six windows with their instructions, for Qwen3-8B
MOST_SAVED_STATES = 16


class PrefixCache:
    """Holds the last prompt in llama.cpp's context, and the saved states of a few earlier ones.

    llama.cpp's arithmetic varies with the way tokens are batched. So each part is a batch of its own and is reused
    whole or not at all, which makes the logits the same whatever was evaluated before.
    """

    def __init__(self, llama: llama_cpp.Llama) -> None:
        self._llama = llama
        self._memory = llama_cpp.llama_get_memory(llama.ctx)
        self._held: Parts = ()
        self._saved: dict[Parts, ctypes.Array[ctypes.c_uint8]] = {}

    def evaluate(self, parts: Parts) -> int:
        """Leave the context at the end of `parts`, with its logits; return the number of tokens evaluated."""
        reusable = parts[:-1]
        # An interruption must not leave a claim to tokens that the context doesn't hold.
        held, self._held = self._held, ()
        nearest = max((held, *self._saved), key=lambda other: _common_parts(other, reusable))
        kept = _common_parts(nearest, reusable)
        saved = None if nearest is held else self._saved[nearest]
        if _common_parts(held, reusable) < len(held):
            self._save(held)
        if saved and not llama_cpp.llama_state_seq_set_data(self._llama.ctx, saved, len(saved), 0):
            kept = 0
        if not self._cut_to(parts[:kept]):
            llama_cpp.llama_memory_clear(self._memory, True)
            self._llama.n_tokens = kept = 0
        for part in parts[kept:]:
            self._llama.eval(part)
        self._held = reusable
        return sum(map(len, parts[kept:]))

    def _cut_to(self, parts: Parts) -> bool:
        """False for a recurrent model, whose state can't be wound back."""
        self._llama.n_tokens = sum(map(len, parts))
        return llama_cpp.llama_memory_seq_rm(self._memory, 0, self._llama.n_tokens, -1)

    def _save(self, held: Parts) -> None:
        if held in self._saved:
            self._saved[held] = self._saved.pop(held)
        elif self._cut_to(held):
            state = (ctypes.c_uint8 * llama_cpp.llama_state_seq_get_size(self._llama.ctx, 0))()
            llama_cpp.llama_state_seq_get_data(self._llama.ctx, state, len(state), 0)
            self._saved[held] = state
        while len(self._saved) > MOST_SAVED_STATES or sum(map(len, self._saved.values())) > MOST_SAVED_BYTES:
            del self._saved[next(iter(self._saved))]


def _common_parts(one: Parts, other: Parts) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))
