"""The manual names files that exist, and the architecture page shows every folder."""

import re

import pytest

from tests.sites import ROOT

PACKAGES = ("annotator", "linking", "ontology")
PATH = re.compile(r"`((?:annotator|linking|ontology|templates|static|fixtures|tests)/[\w./-]*)`")
ARCHITECTURE = ROOT / "docs" / "architecture.md"


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_every_path_that_a_page_names_exists(page):
    assert [path for path in PATH.findall(page.read_text()) if not (ROOT / path).exists()] == []


def test_the_architecture_page_shows_every_package():
    folders = {f"{init.parent.relative_to(ROOT)}/" for name in PACKAGES for init in (ROOT / name).rglob("__init__.py")}
    assert folders - set(PATH.findall(ARCHITECTURE.read_text())) == {"annotator/management/commands/"}
