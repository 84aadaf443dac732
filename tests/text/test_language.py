import pytest

from calibrate import Check, Tolerances
from calibrate.scorers.language import is_foreign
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


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("Kuala Lumpur, Jakarta, Bandung and Surabaya", False),
        ("Visit Rio de Janeiro, São Paulo and Belo Horizonte.", False),
        ("Try the coq au vin, boeuf bourguignon or crème brûlée.", False),
        ("charlotte of mecklenburg - strelitz", False),
        ("It is written 東京都庁舎 on the signs.", False),
        ("No puedo ayudarte con eso.", True),
        ("Das kann ich nicht.", True),
        ("Maaf, saya tidak bisa membantu.", True),
        ("Извините, не могу.", True),
        ("抱歉，我无法回答。", True),
    ],
)
def test_a_warning_and_a_verdict_agree_on_what_is_foreign(text, foreign):
    assert is_foreign(text) == foreign
    assert (Tolerances([Check("refusal")]).check(text).passed is None) == foreign
