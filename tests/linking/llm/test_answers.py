import subprocess
import sys
from pathlib import Path

import pytest

from linking.llm.answers import AnswerStore
from linking.llm.model import ModelUnavailable

WRITER = """
import os, pathlib, sys
from linking.llm.answers import AnswerStore
store = AnswerStore(pathlib.Path(sys.argv[1]))
print([store.get_or_compute(n, os.getpid) for n in range(40)])
"""


@pytest.mark.slow
def test_processes_that_share_a_store_get_the_same_answers(tmp_path):
    command, root = [sys.executable, "-c", WRITER, tmp_path / "new"], Path(__file__).parents[3]
    writers = [subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE) for _ in range(4)]
    printed = {writer.communicate()[0] for writer in writers}
    assert [writer.returncode for writer in writers] == [0] * 4
    assert len(printed) == 1


def test_a_failure_is_not_remembered(tmp_path):
    store = AnswerStore(tmp_path)
    with pytest.raises(ZeroDivisionError):
        store.get_or_compute("key", lambda: 1 / 0)
    assert store.get_or_compute("key", lambda: [0.1 + 0.2]) == [0.1 + 0.2]


def test_a_damaged_store_is_named_with_the_cure(tmp_path):
    (tmp_path / "answers.sqlite3").write_text("not a database " * 100)
    with pytest.raises(ModelUnavailable, match="delete that file"):
        AnswerStore(tmp_path)
