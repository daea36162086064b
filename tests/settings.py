"""The product's settings, in a data directory of the tests' own, with no model and no network."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

scratch = tempfile.mkdtemp(prefix="nosograph-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)
os.environ.pop("NOSOGRAPH_PUBLIC_URL", None)
os.environ.update(
    NOSOGRAPH_DATA_DIR=scratch,
    NOSOGRAPH_ONTOLOGY=str(Path(__file__).parent.parent / "fixtures" / "starter.obo"),
    NOSOGRAPH_EMBEDDING_MODEL="none",
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
)

from annotator.settings import *  # noqa: E402, F403
from annotator.settings import DATA_DIR, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, as in production: threads share an in-memory database's one connection.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
DATABASES["default"]["CONN_MAX_AGE"] = 0
