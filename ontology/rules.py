"""The rule files in `ontology/data/`: tab-separated, with `#` starting a line of comment."""

from pathlib import Path

DATA = Path(__file__).parent / "languages" / "en"


def read_rules(name: str) -> list[list[str]]:
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line.strip() and not line.startswith("#")]
