"""What tells one version of the linkers from another: their code, rules and libraries."""

from importlib.metadata import version
from pathlib import Path

from ontology.checksums import checksum, folder_checksum
from ontology.languages import LANGUAGES_FOLDER

ROOT = Path(__file__).parent.parent
PACKAGES = ("linking", "ontology")
LIBRARIES = ("rapidfuzz", "scispacy", "spacy", "wordfreq")  # whose word lists and rules take part in detection

# Taken on import, when the code and the rules are read: a process goes on with those, whatever happens on disk.
SOFTWARE = {
    "nosograph": version("nosograph"),
    "code": checksum([folder_checksum(ROOT / package, "*.py") for package in PACKAGES]),
    "rules": folder_checksum(LANGUAGES_FOLDER),
    "libraries": ", ".join(f"{name} {version(name)}" for name in LIBRARIES),
}
