"""Multiple choice, read from the probabilities of the options' letters."""

from collections.abc import Sequence

import numpy as np

from linking.llm.excerpts import lettered, letters, prompt
from linking.llm.model import Model
from linking.prompts import read_prompts

SMALLEST_PROBABILITY = 1e-9


class MultipleChoice:
    """Corrects for the model's position bias as in PriDe (Zheng et al., 2024).

    A few practice questions are asked with their options in every rotation. Each position has then held each option,
    so what remains in its mean log probability is the bias, which is divided out of every later answer.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._biases: dict[int, np.ndarray] = {}  # by the number of options

    def ask(self, context: Sequence[str], question: str, options: Sequence[str]) -> list[float]:
        """The probability of each option. `context` starts with the instructions."""
        bias = self._position_bias(len(options))
        corrected = np.exp(self._log_probabilities(context, question, options) - bias)
        return (corrected / corrected.sum()).tolist()

    def _position_bias(self, count: int) -> np.ndarray:
        if count not in self._biases:
            prompts, answers = read_prompts("default"), []
            for practice in prompts["practice"]:
                options = practice["options"][:count]
                for turn in range(count):
                    rotated = options[turn:] + options[:turn]
                    answers.append(self._log_probabilities([prompts["instructions"]], practice["question"], rotated))
            self._biases[count] = np.mean(answers, axis=0)
        return self._biases[count]

    def _log_probabilities(self, context: Sequence[str], question: str, options: Sequence[str]) -> np.ndarray:
        asked = prompt(*context, lettered(question, options))
        return np.log(np.maximum(self._model.option_probabilities(asked, letters(options)), SMALLEST_PROBABILITY))
