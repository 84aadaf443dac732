import os
import random
import shutil
from pathlib import Path

import pytest

import calibrate
from tests.support.hostile import CONTROLS, MARKUP

IN_CI = bool(os.environ.get("CI"))
AWKWARD = [*MARKUP, CONTROLS[0]]


def golden_rows(amount):
    """Scores that pass high, low and in a band, one that is constant, and one with gaps."""
    draw, rows = random.Random(1), []
    for index in range(amount):
        good = index % 2 == 0
        scores = {
            "high": draw.gauss(0.7 if good else 0.45, 0.15),
            "$x^$ <b>/..": draw.gauss(900 if good else 1500, 300),
            "flat": 1.0,
        }
        if index % 5:
            scores["gaps"] = draw.gauss(float(good), 1)
        words = draw.randint(12, 20) if good else draw.choice([3, 4, 5, 40, 45])
        text = AWKWARD[index // 2 % len(AWKWARD)]
        rows.append(
            {
                "id": f"row-{index}",
                "input": f"question {index}",
                "output": " ".join([text, *["word"] * words]),
                "label": "pass" if good else "fail",
                "tags": [AWKWARD[index % 3]],
                "scores": scores,
            }
        )
    return rows


@pytest.fixture(scope="session")
def awkward():
    return AWKWARD


@pytest.fixture(scope="session")
def varied():
    """A fit with every kind of threshold."""
    names = ["column:high", "column:$x^$ <b>/..", "column:flat", "column:gaps", "words"]
    return calibrate.fit(golden_rows(40), metrics=names)._calibration


@pytest.fixture(scope="session")
def large():
    return calibrate.fit(golden_rows(1000), metrics=["column:high"])._calibration


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        candidates = [
            playwright.chromium.executable_path,
            shutil.which("chromium"),
            shutil.which("google-chrome"),
        ]
        path = next((path for path in candidates if path and Path(path).exists()), None)
        if path is None:
            (pytest.fail if IN_CI else pytest.skip)("Chromium is not installed")
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()


@pytest.fixture
def show(browser, tmp_path):
    """Open a page from a file, and hold it to no error and no request."""
    pages, trouble, url = [], [], (tmp_path / "report.html").as_uri()

    def open_page(html, width=1200, **options):
        (tmp_path / "report.html").write_text(html, encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 900}, **options)
        pages.append(page)
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda r: r.url == url or r.url.startswith("data:") or trouble.append(r.url))
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []
