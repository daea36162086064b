import pytest

from annotator.formats.texts.documents import read_documents
from annotator.formats.texts.options import ReadOptions


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_documents(path, ReadOptions(**options)))

    return read


@pytest.fixture
def cut(read):
    """The lines and texts of a file's one document."""

    def cut(*args, **options):
        (document,) = read(*args, **options)
        return [(passage.line, passage.text) for passage in document.passages]

    return cut
