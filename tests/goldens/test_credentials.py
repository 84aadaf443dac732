import pytest

from calibrate.goldens.credentials import safe_message, without_credentials

RANDOM = "q7Rk2Vx9Lm4Tz8Bw1Nc6Hd3Jf5Gp0YsA"


@pytest.mark.parametrize(
    "name",
    "api_key apiKey APIKey X-Api-Key OPENAI_API_KEY Authorization Proxy-Authorization Set-Cookie cookies "
    "token access_token hf_token refreshToken password db_password client_secret aws_secret_access_key auth "
    "Ocp-Apim-Subscription-Key http.request.header.authorization extra_headers headers key "
    "groq_key deepseek_key db_pass license_key credentials".split(),
)
def test_a_credential_is_dropped_and_named(name):
    fields = {"model": "m", "meta": {"calls": [{name: RANDOM, "n": 1}]}}
    assert without_credentials(fields) == (
        {"model": "m", "meta": {"calls": [{"n": 1}]}},
        [f"meta.calls.{name}"],
    )
    assert name in fields["meta"]["calls"][0]


@pytest.mark.parametrize(
    "name",
    "max_tokens tokens total_tokens token_count eos_token time_to_first_token key answer_key author "
    "secretary session_id keywords password_policy".split(),
)
def test_a_like_name_stays(name):
    assert without_credentials({name: "12"}) == ({name: "12"}, [])


def test_flags_and_a_tables_headers_stay():
    fields = {"has_password": True, "headers": ["Year", "Sales"], "api_key": None}
    assert without_credentials(fields) == (fields, [])


def test_a_list_of_names_and_values():
    kept = {"key": "model", "value": "m"}
    fields = {"attributes": [{"key": "api_key", "value": {"stringValue": "made-up"}}, kept]}
    assert without_credentials(fields) == ({"attributes": [kept]}, ["attributes.api_key"])


@pytest.mark.parametrize(
    "fields",
    [
        {"prior_authorization": "PA20240001234", "authorization": "approved", "requires_auth": "yes"},
        {"credentials": "MD, PhD", "cookies": 12, "cookie": "oat and raisin", "secret": "the butler"},
        {"license_key": "mit", "design_token": "blue-500", "expected_token": "yes", "pwd": "/home/kim2"},
        {"headers": "Intro, Methods", "table": {"headers": {"a": "Year"}}, "auth": {"kind": "oauth"}},
        {
            "url": "https://shop.example/?key=shoes&token=ETH",
            "plan": "Basic Training",
            "boarding_pass": "BA2490",
        },
        {"key": "9f86d081884c7d659a2feaa0c55ad015", "cache_key": RANDOM, "columns": ["password", "name"]},
        {"tool_calls": [{"arguments": {"token": "0x" + "c02aA39b" * 5, "page_token": RANDOM}}]},
        {"tool_calls": [{"arguments": '{"token": "ETH", "password": "forgotten"}'}]},
    ],
)
def test_data_under_a_credentials_name_stays(fields):
    assert without_credentials(fields) == (fields, [])


@pytest.mark.parametrize(
    "value",
    [
        f'curl -H "Authorization: Bearer {RANDOM}" https://llm.example',
        f"Incorrect API key provided: sk-proj-{RANDOM}",
        f"https://llm.example/?key={RANDOM}&alt=sse",
        [f"OPENAI_API_KEY={RANDOM[:10]}", "LANG=C"],
        [["x-api-key", RANDOM[:10]], ["accept", "*/*"]],
        ["run", "--password", RANDOM[:10]],
        [{"role": "user", "content": f"Mine is ghp_{RANDOM}."}],
        {"arguments": {"password": RANDOM[:10]}},
    ],
)
def test_a_key_inside_a_value_is_masked_once(value):
    clean, names = without_credentials({"note2": value})
    assert names and RANDOM[:8] not in str(clean) and "[masked " in str(clean)
    assert without_credentials(clean) == (clean, [])


def test_a_message_loses_its_keys_and_keeps_its_paths():
    environment = {"PWD": "/srv/bot2", "OLDPWD": "/srv", "DB_PASS": "plainword"}
    message = safe_message(f"/srv/bot2/prompt.txt, sk-proj-{RANDOM}, plainword", [environment])
    assert message == "/srv/bot2/prompt.txt, [masked], [masked]"
