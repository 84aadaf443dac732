import pytest

from calibrate.text.language import language_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Refunds reach your card within five business days.", "English"),
        ("Der Versand ist ab fünfzig Euro kostenlos.\x00\ud800", "German"),
        ("Подарочные карты никогда не истекают, и платить за них не нужно.", "Russian"),
        ("Leonardo da Vinci", None),
        ("12 34 56 78 90", None),
        ("", None),
    ],
)
def test_a_language_is_named_only_when_the_text_shows_it(text, language):
    assert language_of(text) == language
