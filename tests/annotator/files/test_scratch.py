import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from annotator.files import scratch
from annotator.files.scratch import clear_abandoned, scratch_folder
from tests.sites import ROOT

HOLDER = """
import pathlib, sys
from annotator.files.scratch import scratch_folder
with scratch_folder(pathlib.Path(sys.argv[1]), ".export-") as folder:
    (folder / "half.csv").write_text("half")
    print(folder, flush=True)
    sys.stdin.read()
"""


def test_a_scratch_folder_is_empty_private_and_gone_after_a_failure(tmp_path):
    with pytest.raises(KeyError), scratch_folder(tmp_path, ".export-") as folder:
        assert not list(folder.iterdir())
        assert folder.stat().st_mode & 0o077 == 0
        (folder / "half.csv").write_text("half")
        raise KeyError
    assert not list(tmp_path.iterdir())


def test_a_folder_stays_while_its_process_lives_and_is_cleared_once_that_is_killed(tmp_path):
    command = [sys.executable, "-c", HOLDER, tmp_path]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        theirs = Path(holder.stdout.readline().strip())
        with scratch_folder(tmp_path, ".export-"):
            assert (theirs / "half.csv").exists()
        holder.kill()
    with scratch_folder(tmp_path, ".export-"):
        assert not theirs.exists()
    assert not list(tmp_path.iterdir())


def test_one_process_can_hold_two_folders(tmp_path):
    with scratch_folder(tmp_path, ".export-") as first, scratch_folder(tmp_path, ".export-") as second:
        assert first.is_dir()
        assert second.is_dir()


def test_a_folder_that_is_cleared_before_it_is_locked_is_made_again(tmp_path, monkeypatch):
    made, make = [], tempfile.mkdtemp

    def make_and_lose_the_first(**options):
        made.append(make(**options))
        if len(made) == 1:
            clear_abandoned(tmp_path, ".export-")
        return made[-1]

    monkeypatch.setattr(scratch.tempfile, "mkdtemp", make_and_lose_the_first)
    with scratch_folder(tmp_path, ".export-") as folder:
        assert folder.is_relative_to(made[1])


def test_a_folder_without_a_lock_is_cleared_once_nothing_has_its_files_open(tmp_path):
    left = Path(tempfile.mkdtemp(prefix=".export-", dir=tmp_path))
    with (left / "half.csv").open("w"):
        clear_abandoned(tmp_path, ".export-")
        assert left.exists()
    clear_abandoned(tmp_path, ".export-")
    assert not left.exists()


@pytest.mark.parametrize(
    ("name", "mode", "known_files"),
    [(".backup-old", 0o700, ()), (".backup-20240101", 0o755, ()), (".backup-20240101", 0o700, ["draft.zip"])],
)
def test_a_users_own_folder_with_a_like_name_stays(tmp_path, name, mode, known_files):
    (tmp_path / name).mkdir()
    (tmp_path / name).chmod(mode)
    (tmp_path / name / "thesis.txt").write_text("mine")
    (tmp_path / ".backup-abcd1234").symlink_to(tmp_path / name)
    clear_abandoned(tmp_path, ".backup-", known_files)
    assert [path.name for path in (tmp_path / name).iterdir()] == ["thesis.txt"]
