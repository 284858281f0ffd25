"""The server's half of the outbox protocol, and what it tells the coding screen."""

import pytest

from tests.web.coder import stored


@pytest.fixture
def api(server, study):
    with server.client() as client:
        client.base_url = f"{server.url}/api/studies/{server.key(study.path)}"
        yield client


def test_a_bad_entry_blocks_no_other_and_a_repeat_changes_nothing(api, study):
    first, second = (card["pick"] for card in api.get("queue").json()["cards"][:2])
    good = {"sequence": 1, "kind": "label", "pick": first, "score": "12 6"}
    changes = [{"score": "3"}, {"pick": 10**6}, {"pick": 10**30}, {"kind": "x"}, {"more": 1}, {"score": 12}]
    entries = [good | {"uuid": f"bad {index}"} | change for index, change in enumerate(changes)]
    entries += [good | {"uuid": "a"}, good | {"uuid": "b", "pick": second, "score": "0"}]
    for _ in range(2):
        receipts = api.post("entries", json={"coder": "A", "entries": entries}).json()
        assert len(receipts) == len(entries)
        assert [receipt["uuid"] for receipt in receipts if not receipt["error"]] == ["a", "b"]
        assert stored(study.path) == {first: "6+12", second: "0"}
    for body in ("{", "[]", '{"coder": "A", "entries": [1]}'):
        assert api.post("entries", content=body).status_code == 400


def test_the_coder_is_told_no_file_reason_or_prediction(api, study):
    card = api.get("queue").json()["cards"][0]
    assert card.keys() == {"pick", "round", "position", "round_size", "reference"}
    still = api.get(f"stills/{card['pick']}")
    assert still.content == study.coding.still(card["pick"])
    assert still.headers["cache-control"] == "no-store"
    missing = api.get("stills/999999")
    assert (missing.status_code, "999999" in missing.text) == (410, False)


def test_an_export_that_cannot_be_made_says_why(api):
    refusal = api.get("exports/predictions.csv")
    assert (refusal.status_code, "no labels on faces" in refusal.text) == (404, True)
    assert api.get("exports/labels.exe").status_code == 404
