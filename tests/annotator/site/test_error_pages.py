from django.test import RequestFactory
from django.views.defaults import server_error

from tests.visiting import Visitor, texts


def test_each_error_is_explained(corpus, expert):
    pages = [
        (Visitor(HTTP_HOST="unknown.example").get("/"), 400, "NOSOGRAPH_PUBLIC_URL"),
        (Visitor(expert).open("team", corpus.pk), 403, "Only a lead of this corpus"),
        (Visitor(expert, enforce_csrf_checks=True).send("profile"), 403, "Nothing was changed"),
        (Visitor(expert).open("documents", 10**30), 404, "not a member of"),
        (Visitor().get("/nowhere/"), 404, "mistyped"),
    ]
    for response, status, explanation in pages:
        assert response.status_code == status
        assert explanation in texts(response, "//main")[0]


def test_the_page_for_a_fault_needs_no_database():
    assert texts(server_error(RequestFactory().get("/")), "//h1") == ["Something went wrong"]
