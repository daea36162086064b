from tests.categories import EPILEPSY, make_category


def test_a_category_is_made_changed_removed_and_restored_under_one_id(api, corpus, expert):
    caller = api(expert)
    entries = [{"concept": "doid_1826"}, {"term": "fit*"}, {"term": "fitness", "excluded": True}]
    made = caller.post("categories/", {"corpus": corpus.pk, "name": "Fits", "entries": entries})
    assert made.status_code == 201
    first = made.json()
    address = f"categories/{first['id']}/"
    assert first["entries"][0] == {
        "concept": EPILEPSY,
        "label": "epilepsy",
        "narrower": True,
        "term": "",
        "excluded": False,
    }
    assert (first["author"], first["query"]) == ("expert", f"category:{first['key']}")

    second = caller.patch(
        address, {"version": first["version"], "name": "Turns", "entries": first["entries"][:2]}
    ).json()
    assert (second["id"], second["number"], second["entries"]) == (first["id"], 2, first["entries"][:2])
    assert caller.patch(address, {"version": first["version"], "note": "Late."}).status_code == 409
    assert caller.delete(f"{address}?version={first['version']}").status_code == 409
    assert caller.rows("categories/", corpus=corpus.pk) == [second]

    removed = caller.delete(address).json()
    assert (caller.rows("categories/"), caller.rows("categories/", removed="true")) == ([], [removed])
    back = caller.post(f"{address}restore/", {"version": removed["version"], "to": first["version"]}).json()
    assert (back["name"], back["entries"], back["is_removed"]) == ("Fits", first["entries"], False)
    assert [each["number"] for each in caller.get(f"{address}versions/").json()] == [1, 2, 3, 4]


def test_only_those_with_the_right_may_see_or_change_one(api, corpus, expert, teammate, curator, outsider):
    category = make_category(expert, corpus, "Fits", EPILEPSY)
    address, change = f"categories/{category.pk}/", {"version": category.version_id, "note": "Mine."}
    assert (api(outsider).rows("categories/"), api(outsider).get(address).status_code) == ([], 404)
    new = {"corpus": corpus.pk, "name": "Theirs", "entries": [{"term": "fits"}]}
    assert api(outsider).post("categories/", new).status_code == 404
    assert api(teammate).get(address).status_code == 200
    callers = api(teammate), api(expert, read_only=True), api(curator)
    assert [caller.patch(address, change).status_code for caller in callers] == [403, 403, 200]


def test_a_wrong_entry_is_named(api, corpus, expert):
    for entry, message in (
        ({}, "entries.0: Give either"),
        ({"concept": "DOID:0"}, "no concept"),
        ({"terms": "a"}, "Not known"),
    ):
        answer = api(expert).post("categories/", {"corpus": corpus.pk, "name": "Fits", "entries": [entry]})
        assert answer.status_code == 400
        assert message in answer.json()["detail"]


def test_pages_of_the_list_hold_each_category_once(api, corpus, expert):
    names = [make_category(expert, corpus, f"Fits {letter}", EPILEPSY).name for letter in "abc"]
    assert [row["name"] for row in api(expert).rows("categories/", limit=2)] == names
