"""Reading and writing annotated files as the commands do, without a database."""

from contextlib import closing

from annotator.formats.annotations.header import Header
from annotator.formats.annotations.hf import write_hf
from annotator.formats.annotations.input_files import file_groups, open_group
from annotator.formats.annotations.records import AnnotatedPassage, DocumentDetails
from annotator.formats.annotations.registry import FORMATS, count_losses
from annotator.formats.annotations.splits import Splits
from annotator.formats.annotations.staging import StagedPassages
from annotator.formats.report import Report
from annotator.formats.texts.sources import Archives, Source
from linking.spans import LinkedSpan


def read(path):
    """The checked passages of a file or folder, and the report. The format is told from the content."""
    passages, report = [], Report()
    with closing(Archives()) as archives:
        for group in file_groups([Source(path, path.name)], archives):
            with open_group(group, archives, "", [], report) as opened, StagedPassages(group[0].name) as staged:
                staged.fill(opened.items, report)
                passages += [passage for document in staged.documents() for passage in document]
    return passages, report


def write(name, passages, folder, header=None):
    """The path of what was written, and the report."""
    format, header, report = FORMATS[name], header or Header(), Report()
    path = folder / f"{name}{format.suffix}"
    if format.write is None:
        path.mkdir()
        write_hf(header, passages, path, Splits())
    else:
        format.write(header, count_losses(passages, format, report), path, report)
    return path, report


def span_of(text, words, *concepts, span_class=LinkedSpan, **more):
    start = text.index(words)
    return span_class(start=start, end=start + len(words), text=words, concepts=concepts, **more)


def passage_of(text, line=1, **labels):
    return AnnotatedPassage(document=DocumentDetails(name="Leeds"), line=line, text=text, **labels)
