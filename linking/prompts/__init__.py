"""Every word that the model is shown, from the TOML files beside this one."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from ontology.checksums import checksum

FILES = ("shared", "default", "as_published", "onenet")


@cache
def read_prompts(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def version() -> str:
    """The stated version and a hash of the wording, so that an edit shows in a run's record even if unannounced."""
    digest = checksum([read_prompts(name) for name in FILES])
    return f"{read_prompts('shared')['version']}+{digest[:8]}"
