"""A model's own chat template, reduced to the text before and after one message."""

from dataclasses import dataclass
from datetime import date

from linking.llm.errors import ModelUnavailable

PLACEHOLDER = "\ue000message\ue000"
# Some templates print today's date, which would change the answers overnight.
FIXED_DAY = date(2025, 1, 1)


@dataclass(frozen=True, slots=True)
class ChatTemplate:
    """The template sees only a placeholder, so no text of a passage can steer it. The default is for a bare model."""

    before: str = ""
    after: str = "\nAnswer:"

    @classmethod
    def render(cls, template: str, bos_token: str, eos_token: str) -> "ChatTemplate":
        """Render a user's turn, the one role that every template has, with thinking switched off."""
        from llama_cpp.llama_chat_format import Jinja2ChatFormatter

        try:
            formatter = Jinja2ChatFormatter(template, eos_token=eos_token, bos_token=bos_token)
            formatter.strftime_now = FIXED_DAY.strftime  # type: ignore[assignment]
            text = formatter(messages=[{"role": "user", "content": PLACEHOLDER}], enable_thinking=False).prompt
            before, after = text.split(PLACEHOLDER)
        except Exception as error:  # A template is a program, and may raise anything.
            raise ModelUnavailable(f"The model's chat template fails ({error}); name another model.") from error
        # Templates with no switch for thinking open the block themselves.
        return cls(before, after + "\n</think>\n\n" if after.rstrip().endswith("<think>") else after)
