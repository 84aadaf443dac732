import random

from calibrate.text.words import words


def test_ascii_text_has_the_same_words_beside_other_scripts():
    rng = random.Random(0)
    for _ in range(500):
        text = "".join(rng.choices("aZ19 .,'_-\t\x1c$", k=rng.randint(0, 12)))
        assert [*words(text), "é"] == words(f"{text} é"), text
