import pytest

from calibrate.goldens.credentials import without_credentials


@pytest.mark.parametrize(
    "name",
    "api_key apiKey APIKey X-Api-Key OPENAI_API_KEY Authorization Proxy-Authorization Set-Cookie cookies "
    "token access_token hf_token refreshToken password db_password client_secret aws_secret_access_key auth "
    "Ocp-Apim-Subscription-Key http.request.header.authorization extra_headers headers".split(),
)
def test_a_credential_is_dropped_and_named(name):
    fields = {"model": "m", "meta": {"calls": [{name: "made-up", "n": 1}]}}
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
