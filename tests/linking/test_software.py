import shutil
import subprocess
import sys

import pytest

from linking.software import PACKAGES, ROOT, SOFTWARE

pytestmark = pytest.mark.slow


@pytest.fixture
def copy(tmp_path):
    for package in PACKAGES:
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def software_in(folder):
    program = "from linking.software import SOFTWARE; print(SOFTWARE)"
    return subprocess.check_output([sys.executable, "-c", program], cwd=folder, text=True).strip()


def test_a_copy_elsewhere_is_the_same_software(copy):
    (copy / "ontology/languages/en/.DS_Store").write_text("litter")
    assert software_in(copy) == str(SOFTWARE)


@pytest.mark.parametrize(
    "file", ["ontology/languages/en/detection/heads.tsv", "ontology/languages/en/spellings.tsv", "linking/ranking.py"]
)
def test_an_edit_to_rules_or_code_is_other_software(copy, file):
    (copy / file).write_text((copy / file).read_text() + "\n")
    assert software_in(copy) != str(SOFTWARE)
