import pytest

from calibrate.display import exact_percent, percent


@pytest.mark.parametrize(
    ("share", "options", "shown"),
    [
        (1 / 2, {}, "50%"),
        (1, {"digits": 0}, "100%"),
        (0, {}, "0%"),
        (2 / 3, {"digits": 0}, "67%"),
        (2 / 3, {"digits": 0, "apart_from": 0.67}, "66.7%"),
        (2 / 3, {"apart_from": 0.667}, "66.67%"),
        (249 / 250, {"digits": 0}, "99.6%"),
        (99_999 / 100_000, {}, "99.999%"),
        (1 / 100_000, {}, "0.001%"),
        (7 / 100, {"apart_from": 0.07}, "7%"),
        (0.9004, {"apart_from": 0.9}, "90.04%"),
    ],
)
def test_rounding_never_crosses_a_bound(share, options, shown):
    assert percent(share, **options) == shown


def test_a_required_rate_keeps_its_digits():
    assert [exact_percent(rate) for rate in (0.07, 0.99995, 1)] == ["7%", "99.995%", "100%"]
