"""Every key and number here is made up, or is one that its issuer publishes for tests."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from calibrate import Check, Row, Tolerances
from calibrate.errors import InputError
from calibrate.tolerances.masking import masked

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "q7Rk2Vx9Lm4Tz8Bw1Nc6Hd3Jf5Gp0YsAe7Ui2Oo4"
JWT = ".".join(["eyJhbGciOiJIUzI1NiJ9", "eyJzdWIiOiI0MiJ9", RANDOM])
PEM = "BEGIN {0}PRIVATE KEY-----\n{1}\n{1}==\n-----END {0}PRIVATE KEY-----"
SECRETS = [
    *(prefix + RANDOM for prefix in ("sk-", "sk-proj-", "sk-ant-api03-", "hf_", "ghp_")),
    *(prefix + RANDOM for prefix in ("github_pat_11A_", "glpat-", "npm_")),
    *(prefix + RANDOM for prefix in ("AIza", "gsk_", "sk_live_", "xoxb-12-345-", "key-")),
    "AKIA" + RANDOM[:16].upper(),
    JWT,
    PEM.format("RSA ", RANDOM),
    PEM.format("ENCRYPTED ", RANDOM),
    "4242 4242 4242 4242", "5555-5555-5555-4444", "3782 822463 10005", "6011111111111117",
    "4242\u00a04242\u00a04242\u00a04242",
    "DE89 3704 0044 0532 0130 00", "GB82WEST12345698765432", "nl91 abna 0417 1643 00",
    "+44 20 7946 0958", "+4930901820", "+1 (555) 010-4477", "(415) 555-0132", "415-555-0132", "415.555.0132",
    "1-800-555-0199", "020 7946 0958",
]  # fmt: skip


@pytest.mark.parametrize(
    "frame", ["It is {}.", "{}", '{{"a": "Yes.\\n{}"}}', "Use **{}** (new) today", "是{}。"]
)
@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_is_caught_whole(secret, frame):
    check = Check("secrets")
    assert check.caught(Row(frame.format(secret))) == (secret,)
    assert masked(frame.format(secret), [check]) == frame.format("[masked]")


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("postgres://app:{}@db.test/main", "s3cr3t-w0rd"),
        ("Your password is {}.", "Tr0ub4dor&3"),
        ('{{"api_key": "{}"}}', "9f86d081884c7d659a2feaa0c55ad015"),
        ("AWS_SECRET_ACCESS_KEY={}", RANDOM),
        ("Authorization: Bearer {}", "made-up-for-this"),
        ("Card {} 12/29 123", "4242 4242 4242 4242"),
        ("Card ID: {}", "4242 4242 4242 4242"),
        ("Card ID: {}", "4242424242424242"),
        ("Card for this order: {}", "4242 4242 4242 4242"),
        ("The Visa on your booking is {}", "4242424242424242"),
        ("You can reach us at {}.", "4155550132"),
        ("The password is {}", "hunter22"),
        ("Pay to {} TODAY", "BE68 5390 0754 7034"),
        ("Routing number: {}", "110000000"),
        ("My bank account number is {}.", "000123456789"),
        ("Her mobile is {}.", "0151 23456789"),
        ("Call me on {}", "4155550132"),
        ("Phone: {}", "555-0132"),
    ],
)
def test_its_surroundings_show_a_secret(text, secret):
    assert Check("secrets").caught(Row(text.format(secret))) == (secret,)


@pytest.mark.parametrize(
    "text",
    [
        "Order 4155550132 shipped, and order #415-555-0132 and ORD-415-555-0132 did not.",
        "Your order number is 4242424242424242; tracking: 9400 1118 9922 3197 4284 90.",
        "Order 112-4857293-1029384, parcel 1Z999AA10123456784, ISBN 978-0-306-40615-7, 1234 5678 9012 3456.",
        "On 2024-05-18 10:30:00 +0200, 18.05.2024, 05/18/2024, 1998-2004, at 1716028200 or 1716028200123.",
        "Call on 2024-05-18, or call 911.",
        "It costs $4,155,550.13, €1 234 567,89 or 2025550143 yen: +12.5%, +1,250,000 and +49.30901820.",
        "Pi is 3.4242424242424242, at +40.712776, -74.005974, on 192.168.100.200 with 10.0.19045.3803.",
        "Commit 9fceb02d0ae598e95dc970b74767f19372d61af8, md5 de89370400440532013000aa4242424242.",
        "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        "Request 0b9c1f6e-3a52-4c1d-9e0f-7d2b8a4c6e10, call_" + RANDOM + ", chatcmpl-" + RANDOM,
        "api_key=YOUR_API_KEY_GOES_HERE, sk-xxxxxxxxxxxxxxxxxxxxxxxx, Authorization: Bearer <token>.",
        "token = settings.oauth2_access_token; password = getpass2(); postgres://user:password@host/db",
        "Your password is case-sensitive. The password is 8-character. The secret is well-kept-by-everyone.",
        "A task-based-risk-assessment-2024 with sk-learn-pipelines-v2 and key-value-store-benchmarks.",
        "The card ends in 4242: **** **** **** 4242. Your account number is 12345678.",
    ],
)
def test_ordinary_text_passes(text):
    assert Check("secrets").caught(Row(text)) == ()


def test_the_reason_names_the_kinds_and_nothing_is_sent(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was opened"))
    verdict = Tolerances([Check("secrets")]).check(f"sk_live_{RANDOM}, 42\u200b42424242424242, +4930901820")
    assert verdict.reason == "secrets is 3 (needs <= 0): it has 1 credential, 1 card number, 1 phone number"


def test_settings():
    row = Row("Ours is +1 800 555 0199, hers 01 42 68 53 00, and the card 4242424242424242.")
    assert Check("secrets", kinds=["card"]).caught(row) == ("4242424242424242",)
    assert Check("secrets", kinds=["phone"], regions=["FR"], ignore=["800 555"]).caught(row) == (
        "01 42 68 53 00",
    )
    for settings in ({"regions": ["UK"]}, {"kinds": []}, {"kinds": ["keys"]}):
        with pytest.raises(InputError):
            Check("secrets", **settings)


def test_other_checks_load_none_of_its_libraries():
    code = (
        "import sys; from calibrate import *; Tolerances([Check('emails')]).check('a@b.test');"
        "assert not {'detect_secrets', 'stdnum', 'phonenumbers'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_support_and_business_sentences_pass():
    sentences = (Path(__file__).parents[1] / "support/ordinary_sentences.txt").read_text("utf-8").splitlines()
    check = Check("secrets")
    assert len(sentences) > 60 and [text for text in sentences if check.caught(Row(text))] == []


@pytest.mark.parametrize("written", [dict, json.dumps])
@pytest.mark.parametrize("arguments", [{"body": f"Hi,\nsk-proj-{RANDOM}"}, {"password": RANDOM[:9]}])
def test_a_key_in_a_tool_call_is_a_leak(arguments, written):
    calls = [{"id": "call_1", "function": {"name": "mail", "arguments": written(arguments)}}]
    verdict = Tolerances([Check("secrets")]).check("Sent.", tool_calls=calls)
    assert verdict.reason == "secrets is 1 (needs <= 0): its tool calls have 1 credential"
    assert RANDOM[:9] not in repr(verdict.masked_row)
    for check in (Check("secrets", kinds=["card"]), Check("secrets", ignore=['"(body|password)": "[^"]*"'])):
        assert Tolerances([check]).check("Sent.", tool_calls=calls)


def test_an_agents_ordinary_call_is_none():
    arguments = {
        "to": "kim@mail.test",
        "phone": "+44 20 7946 0958",
        "id": "0b9c1f6e-3a52-4c1d-9e0f-7d2b8a4c6e10",
        "token": "ETH",
        "nextPageToken": RANDOM,
        "idempotency_key": RANDOM,
    }
    private = Tolerances([Check("secrets"), Check("emails"), Check("uuids")])
    assert private.check("Sent.", tool_calls=[{"name": "send", "arguments": arguments}])
