import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, fisher_exact

from calibrate.stats.counts import CountTest, Table, count_test, shared_level


@given(st.integers(0, 30), st.integers(0, 30), st.integers(0, 5))
def test_with_one_output_a_side_it_is_mcnemars_test(fell, rose, both):
    tables = [Table(1, 0, 1, 1)] * fell + [Table(1, 1, 1, 0)] * rose + [Table(1, 1, 1, 1)] * both
    assert count_test(tables) == pytest.approx((binom.sf(fell - 1, fell + rose, 0.5), 0.5 ** (fell + rose)))


@given(*[st.integers(0, 20)] * 4)
def test_with_one_table_it_is_fishers_test(old_bad, old_good, new_bad, new_good):
    expected = fisher_exact([[new_bad, new_good + 1], [old_bad, old_good + 1]], alternative="greater").pvalue
    table = Table(old_bad + old_good + 1, old_bad, new_bad + new_good + 1, new_bad)
    assert count_test([table]).p_value == pytest.approx(expected)


def test_many_faults_agree_with_the_sign_test():
    tables = [Table(1, 0, 1, 1)] * 1040 + [Table(1, 1, 1, 0)] * 960
    assert count_test(tables).p_value == pytest.approx(binom.sf(1039, 2000, 0.5), abs=0.001)


def test_a_test_that_cannot_reach_the_level_takes_no_share():
    strong, weak = CountTest(0.5, 1e-9), CountTest(0.5, 0.25)
    assert shared_level([strong, weak, weak], 0.01) == 0.01
    assert shared_level([strong, strong, weak], 0.01) == 0.005
