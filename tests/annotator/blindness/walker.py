"""Making a visit as someone, and reading all that comes back."""

import io
import re
import zipfile
import zlib
from typing import NamedTuple

import pyarrow.parquet
from django.conf import settings
from django.db import transaction
from django.test import Client

from annotator.jobs.tasks import run_job
from annotator.models import Exposure, Help, Job, Token

# What differs between two answers to the same question.
PASSING = re.compile(
    r"\b[A-Za-z0-9]{64}\b"  # CSRF tokens, and the hashes that may stand in their place
    r"|\d{4}-\d\d-\d\dT[\d:]+\.\d{6} [\w-]{6}"  # when a sheet's row was written, and the checksum that covers that
    r"|\d{4}-\d\d-\d\dT[\d:.]+|\d\d:\d\d|\bnow\b|\b(?:\d+|an?)\s(?:second|minute)s?\b(?: ago)?"
    r"|/(?:jobs|corrections)/\d+|/(?:reset|join|links)/[\w-]+"
)


class Answer(NamedTuple):
    status: int  # the first, before any redirect
    text: str
    helped: dict  # the passages whose suggestions they are then known to have seen, and whether in term review


class Walker:
    def __init__(self, user):
        client, self._headers, self._user = Client(), {}, user
        if user:
            client.force_login(user)
            self._headers = {"Authorization": f"Bearer {Token.objects.issue(user, 'walk')}"}
        self._client, self._cookies = client, {name: cookie.value for name, cookie in client.cookies.items()}

    def answer(self, visit):
        """Nothing that a visit does is kept. A route that takes no GET gets an empty POST."""
        self._client.cookies.clear()
        self._client.cookies.load(self._cookies)
        with transaction.atomic():
            earlier = list(Job.objects.values_list("pk", flat=True)) if visit.method == "POST" else None
            response = self._send(visit.method, visit.address, visit.body)
            if response.status_code == 405:
                response = self._send("POST", visit.address, "")
            status, parts = response.status_code, [_read(response)]
            while response.status_code == 302 and not response.url.startswith(settings.LOGIN_URL):
                response = self._send("GET", response.url, "")
                parts.append(_read(response))
            for job in Job.objects.exclude(pk__in=earlier) if earlier is not None else ():
                run_job(job)
                parts += [_read(self._send("GET", job.get_absolute_url() + end, "")) for end in ("", "download/")]
            exposures = Exposure.objects.filter(user=self._user, kind=Help.SUGGESTIONS)
            helped = dict(exposures.values_list("passage", "is_from_review"))
            transaction.set_rollback(True)
        return Answer(status, "\n".join(parts), helped)

    def _send(self, method, address, body):
        kind = "application/json" if body.startswith("{") else "application/x-www-form-urlencoded"
        return self._client.generic(method, address, body, content_type=kind, headers=self._headers)


def _read(response):
    headers = [f"{name}: {value}" for name, value in response.items() if name not in ("Expires", "Content-Length")]
    return "\n".join([*headers, unpacked(response.getvalue())])


def unpacked(data):
    """A mark can't be seen through compression."""
    if data.startswith(b"PK\3\4"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return "\n".join(f"{name}\n{unpacked(archive.read(name))}" for name in sorted(archive.namelist()))
    if data.startswith(b"PAR1"):
        return "\n".join(map(str, pyarrow.parquet.ParquetFile(io.BytesIO(data)).read().to_pylist()))
    if data.startswith(b"\x78\x9c"):  # a spaCy DocBin
        data = zlib.decompress(data)
    return data.decode("utf-8", "replace")


def differences(before, after):
    """The first lines that two answers don't share, apart from clocks and the like."""
    one, two = ([str(answer.status), *PASSING.sub("", answer.text).splitlines()] for answer in (before, after))
    return next(([a, b] for a, b in zip([*one, ""], [*two, ""], strict=False) if a != b), None)
