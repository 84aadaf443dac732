"""What the page's server accepts and refuses."""

import signal
import socket

import httpx
import pytest
from starlette.testclient import TestClient

from calibrate.goldens.store import GoldenFile
from calibrate.labelling.session import Session
from calibrate.scorers import registry
from calibrate.web.calls import TOKEN_HEADER
from calibrate.web.checks import ALLOWED
from calibrate.web.server import build_app

PAGE = {"page": "one"}


@pytest.fixture
def client(goldens):
    return client_of(goldens)


def client_of(path, **options):
    app = build_app(Session(GoldenFile(path), **options), token="t", port=8000)
    return TestClient(app, base_url="http://127.0.0.1:8000", headers={TOKEN_HEADER: "t"})


def test_it_needs_its_token_its_own_host_and_its_own_origin(serve, goldens):
    link, before = httpx.URL(serve(goldens)), goldens.read_bytes()
    assert link.host == "127.0.0.1"
    token = {TOKEN_HEADER: link.params["token"]}
    with httpx.Client(base_url=link.copy_with(query=None), trust_env=False) as web:
        assert "default-src 'none'" in web.get(link).headers["content-security-policy"]
        assert web.get("/").status_code == web.get("/?token=é").status_code == 403
        seen = web.post("/api/show", json=PAGE, headers=token).json()["row"]["seen"]
        body = PAGE | {"seen": seen, "label": "pass"}
        for headers in (
            {},
            {TOKEN_HEADER: "wrong"},
            token | {"Host": f"example.org:{link.port}"},
            token | {"Origin": "http://example.org"},
            token | {"Origin": "http://127.0.0.1:1"},
            token | {"Origin": "null"},
        ):
            assert web.post("/api/label", json=body, headers=headers).status_code == 403
        assert goldens.read_bytes() == before
        assert web.post("/api/label", json=body, headers=token).status_code == 200
    serve.servers[0].send_signal(signal.SIGINT)
    assert "Saved 1 label" in serve.servers[0].stdout.read()
    assert serve.servers[0].wait() == 0


def test_a_port_in_use_is_reported(cli, goldens):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert (
            "cannot be used"
            in cli("label", goldens, "--web", "--port", taken.getsockname()[1], status=2).stderr
        )


def test_no_reply_holds_a_score(client):
    replies = client.post("/api/show", json=PAGE).text + client.post("/api/rows", json=PAGE).text
    assert "We open" in replies and "0.7391" not in replies


@pytest.mark.parametrize(
    ("call", "body"),
    [
        ("show", "[1]"),
        ("show", "{"),
        ("show", "[" * 100_000),
        ("show", "{}"),
        ("label", '{"page": "p", "label": "maybe"}'),
        ("label", '{"page": "p", "label": "pass", "seen": {"id": "absent", "key": ""}}'),
        ("rows", '{"page": "p", "start": "x"}'),
        ("save", '{"page": "p", "values": {"input": "no output"}}'),
        ("check", '{"checks": 1}'),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_request_gets_a_message(client, call, body):
    reply = client.post(f"/api/{call}", content=body)
    assert reply.status_code == 400 and reply.json()["error"]


@pytest.mark.parametrize(
    "check",
    [
        {"scorer": "os:getcwd"},
        {"scorer": "function", "function": "os:getcwd"},
        {"scorer": "words", "function": "os:getcwd"},
        {"scorer": "json_schema", "schema": "schema.json"},
        *(
            {"scorer": name}
            for name in ("judge", "embedding", "entailment", "classifier", "tokens", ["words"])
        ),
    ],
    ids=str,
)
def test_a_request_cannot_name_code_a_judge_a_model_or_a_file(client, check):
    reply = client.post("/api/check", json={"output": "x", "checks": [check]})
    assert reply.status_code == 400 and "from the page" in reply.json()["error"]


def test_every_check_that_the_page_offers_runs_with_its_settings(client):
    examples = {"list": ["open"], "text": "open", "flag": True}
    checks = [
        {"scorer": name, "min": 0}
        | {key: kind[-1] if isinstance(kind, tuple) else examples[kind] for key, kind in settings.items()}
        for name, settings in ALLOWED.items()
    ]
    reply = client.post(
        "/api/check", json={"output": "We open at 9.", "reference": "At 9.", "checks": checks}
    )
    assert [line.get("error") or line["value"] is not None for line in reply.json()["lines"]] == [True] * len(
        checks
    )
    assert not any(registry.resolve(name)[0].costly for name in ALLOWED)


def test_a_fit_names_misjudged_rows_and_replaces_only_its_like(project, jsonl, cli):
    good = [{"output": f"Thank you, order {n} ships to you today.", "label": "pass"} for n in range(8)]
    bad = [{"output": f"Terrible {n}.", "label": "fail"} for n in range(7)]
    path = jsonl([*good, *bad, {"id": "odd", "output": "Terrible 9.", "label": "pass"}])
    saved = project / "calibration/rows/tolerances.toml"

    def fit_after_a_restart():
        return client_of(path).post("/api/fit").json()

    first = fit_after_a_restart()
    assert [miss["id"] for miss in first["misses"]] == ["odd"]
    assert first["saved"].startswith("Saved") and fit_after_a_restart()["saved"].startswith("Saved")
    assert f"{first['rows']} label" in first["printed"]
    voter = client_of(path, voter="ana")
    blind = voter.post("/api/fit").json()
    assert (blind["misses"], blind["hidden"]) == ([], 16) and "Terrible" not in str(blind)
    assert voter.get("/report").status_code == 403
    seen = voter.post("/api/show", json=PAGE | {"id": "odd"}).json()["row"]["seen"]
    voter.post("/api/label", json=PAGE | {"seen": seen, "label": "pass"})
    assert voter.post("/api/last_fit").json()["fit"]["misses"] == first["misses"]
    cli("fit", path, "--metric", "words", "--no-probes")
    theirs = saved.read_bytes()
    assert fit_after_a_restart()["saved"].startswith("Saved") and saved.read_bytes() == theirs
    saved.write_bytes(theirs := theirs + b"# mine\n")
    assert fit_after_a_restart()["saved"].startswith("Not saved") and saved.read_bytes() == theirs


def test_a_suite_is_labelled_by_its_name(project, cli):
    cli("init")
    assert "calibrate label goldens/support.jsonl --review" in " ".join(
        cli("label", "support").stdout.split()
    )
