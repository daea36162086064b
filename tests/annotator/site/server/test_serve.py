"""The service and the proxy of docs/deployment.md, run as written but for paths and ports."""

import re
import shlex
import shutil
import ssl
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest

from tests.sites import ROOT, Site, free_port, wait_for

pytestmark = pytest.mark.slow

MANUAL = (ROOT / "docs" / "deployment.md").read_text()
PUBLIC = "nosograph.example.org"


def example(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL, re.S)[1]


def program(name):
    return shutil.which(name) or shutil.which(name, path="/usr/sbin") or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    site, unit = Site(tmp_path_factory.mktemp("service")), example("ini")
    for setting in re.findall(r"^Environment=(NOSO.*)", unit.replace("/var/lib/nosograph", str(site.data)), re.M):
        site.environment.update([setting.split("=")])
    prepare, serve = (shlex.split(line)[1:] for line in re.findall(r"^ExecStart\w*=(.*)", unit, re.M))
    site.run(*prepare, "--no-demo")
    assert serve == ["serve", "--port", "8000"]
    with site.serving():
        yield site


@pytest.fixture
def visitor(service, tmp_path):
    """Someone who reaches the site through nginx, over TLS."""
    nginx, port = program("nginx"), free_port()
    certificate = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={PUBLIC} -keyout privkey.pem -out fullchain.pem"
    subprocess.run([program("openssl"), *certificate.split()], cwd=tmp_path, check=True, capture_output=True)
    server = example("nginx").replace("/etc/ssl/nosograph", str(tmp_path)).replace(":8000", f":{service.port}")
    folders = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {} "
        f"http {{ access_log off; {folders} {server.replace('listen 443', f'listen 127.0.0.1:{port}')} }}"
    )
    trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
    trust.check_hostname = False
    headers = {"Host": PUBLIC, "Origin": f"https://{PUBLIC}"}
    with (
        subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as proxy,
        httpx.Client(base_url=f"https://127.0.0.1:{port}", verify=trust, headers=headers, trust_env=False) as client,
    ):

        def answers():
            with suppress(httpx.TransportError):
                return client.get("/health").is_success

        try:
            wait_for(answers, 30)
            client.timeout = 60
            yield client
        finally:
            proxy.terminate()


def test_the_first_account_is_made_through_the_proxy(service, visitor):
    link = re.search(rf"https://{PUBLIC}(/welcome/\S+)", service.log.read_text())[1]
    form = visitor.get(link, headers={"X-Forwarded-For": "192.0.2.7"})
    assert "default-src 'self'" in form.headers["Content-Security-Policy"]
    assert "Strict-Transport-Security" in form.headers
    account = {"username": "first", "password1": "a long password", "password2": "a long password"}
    account |= {"expertise": "other", "csrfmiddlewaretoken": form.cookies["csrftoken"]}

    assert visitor.post(link, data=account, headers={"Origin": "https://elsewhere.example"}).status_code == 403
    made = visitor.post(link, data=account)
    assert made.status_code == 302
    assert all("Secure" in cookie for cookie in made.headers.get_list("Set-Cookie"))
    assert "first" in visitor.get("/").text
    assert visitor.get("/static/site/site.css").is_success
    assert visitor.get(link).status_code == 410
    log = service.log.read_text()
    assert "from=127.0.0.1" in log
    assert "192.0.2.7" not in log
    assert log.count(link) == 1


def test_another_host_is_refused(service):
    assert httpx.get(f"{service.url}/health", headers={"Host": "other.example"}, trust_env=False).status_code == 400


def test_the_deployment_check_is_clean(service):
    assert "no issues" in service.run("check", "--deploy", "--fail-level", "WARNING")


def test_a_second_server_on_the_same_site_is_refused(service):
    done = service.attempt("serve", "--port", free_port())
    assert done.returncode == 1
    assert "A server is running" in done.stderr


def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "nosograph.service"
    unit.write_text(example("ini").replace("/opt/nosograph/bin/nosograph", sys.executable))
    done = subprocess.run([program("systemd-analyze"), "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0
    assert "nosograph.service" not in done.stderr


def test_the_manual_lists_every_setting():
    read = set(re.findall(r'env\.\w+\("(\w+)"', (ROOT / "annotator" / "settings.py").read_text()))
    assert read == set(re.findall(r"^\| `([A-Z_]+)`", MANUAL, re.M))


def test_a_wrong_public_address_is_one_sentence(tmp_path):
    done = Site(tmp_path, NOSOGRAPH_PUBLIC_URL="nosograph.example.org").attempt("serve")
    assert done.returncode == 1
    assert done.stderr.startswith("NOSOGRAPH_PUBLIC_URL must be")
