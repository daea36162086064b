"""The product outside its checkout. Its dependencies are borrowed from the environment that runs the tests."""

import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile

import httpx
import pytest

from tests.sites import ROOT, Site

pytestmark = pytest.mark.slow

SHIPPED = ["annotator", "linking", "ontology", "templates", "static", "fixtures"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    for name in SHIPPED:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "All", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        "--no-build-isolation",
        "-w",
        folder,
        repository.as_uri().replace("file", "git+file", 1),
    )
    return next(folder.glob("*.whl"))


def test_a_wheel_from_a_git_url_holds_every_file(repository, wheel):
    names = {re.sub("^annotator/(?=templates|static|fixtures)", "", name) for name in zipfile.ZipFile(wheel).namelist()}
    files = [path for name in SHIPPED for path in (repository / name).rglob("*") if path.is_file()]
    assert {path.relative_to(repository).as_posix() for path in files} - names == set()


def test_the_installed_command_sets_up_links_exports_and_serves(wheel, tmp_path):
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    run(sys.executable, "-m", "pip", "--python", home / "bin" / "python", "install", "--no-deps", "--no-compile", wheel)
    # Listed as a plain path, its own .pth files are not read, so the checkout stays out of sight.
    (next(home.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    site = Site(tmp_path / "site", [home / "bin" / "nosograph"], NOSOGRAPH_ONTOLOGY=tmp_path / "absent.obo")

    assert "`nosograph load_ontology`" in site.attempt("setup").stderr
    assert "DOID:2957" in site.run("search_concepts", "phthisis", "--json")
    site.run("export_dataset", "--out", "dataset")
    assert list((site.folder / "dataset").rglob("*.parquet"))
    with site.serving(), httpx.Client(base_url=site.url, trust_env=False, timeout=60) as client:
        assert "Sign in" in client.get("/", follow_redirects=True).text
        assert client.get("/static/site/site.css").is_success
