import re

import yaml

from tests.support.junit import refused_by_jenkins
from tests.support.markdown import Page, run_line

PAGE = Page("docs/guides/ci.md")


def test_the_workflows_actions_run_on_node_24():
    first = {"checkout": 5, "setup-python": 6, "cache": 5, "upload-artifact": 6}
    used = dict(re.findall(r"uses: actions/([\w-]+)@v(\d+)", PAGE.code("yaml")[0]))
    assert used.keys() == first.keys() and all(int(used[name]) >= first[name] for name in first)


def test_the_workflows_commands_run(clone, monkeypatch):
    (clone / "app.py").write_text("def answer(question): return question.upper()")
    run_line("calibrate init --function app:answer --inputs goldens/support.jsonl", clone)
    run_line("calibrate run", clone)
    monkeypatch.setenv("CI", "true")
    steps = yaml.safe_load(PAGE.code("yaml")[0])["jobs"]["calibrate"]["steps"]
    for command in (step["run"] for step in steps if step.get("run", "").startswith("calibrate")):
        run_line(command.replace("$GITHUB_STEP_SUMMARY", "summary.md"), clone)
    assert "✅" in (clone / "summary.md").read_text(encoding="utf-8")
    assert refused_by_jenkins(clone / "junit.xml") == set()
    assert 'failures="0" errors="0"' in (clone / "junit.xml").read_text(encoding="utf-8")
