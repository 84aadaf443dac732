from tests.support.commands import fresh_start
from tests.support.markdown import Page, assert_shows
from tests.support.readme import shown_in_readme


def test_it_is_green_after_a_greeting_and_not_after_a_fault_as_the_readme_shows(tmp_path):
    with fresh_start(tmp_path, {}):
        printed = "".join(Page("docs/tutorial.md").run(tmp_path))
    assert "30 labelled by a model" in printed
    assert_shows(printed, shown_in_readme("$ calibrate run"))
