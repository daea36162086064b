"""Multiple choice, read from the probabilities of the options' letters."""

from collections.abc import Sequence

import numpy as np

from linking.llm.excerpts import lettered, letters, prompt
from linking.llm.model import Model
from linking.prompts import wording

SMALLEST_PROBABILITY = 1e-9


class Poll:
    """Corrects for the model's liking for a position as in PriDe (Zheng et al., 2024).

    A few practice questions are asked with their options in every rotation. Each position has then held each option,
    so what remains in its mean log probability is the liking, which is divided out of every later answer.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._likings: dict[int, np.ndarray] = {}

    def ask(self, context: Sequence[str], question: str, options: Sequence[str]) -> list[float]:
        """The probability of each option. `context` starts with the instructions."""
        liking = self._liking(len(options))
        corrected = np.exp(self._log_odds(context, question, options) - liking)
        return (corrected / corrected.sum()).tolist()

    def _liking(self, count: int) -> np.ndarray:
        if count not in self._likings:
            words = wording("default")
            rotations = [
                self._log_odds([words["instructions"]], practice["question"], options[turn:] + options[:turn])
                for practice in words["practice"]
                for options in [practice["options"][:count]]
                for turn in range(count)
            ]
            self._likings[count] = np.mean(rotations, axis=0)
        return self._likings[count]

    def _log_odds(self, context: Sequence[str], question: str, options: Sequence[str]) -> np.ndarray:
        odds = self._model.weigh(prompt(*context, lettered(question, options)), letters(options))
        return np.log(np.maximum(odds, SMALLEST_PROBABILITY))
