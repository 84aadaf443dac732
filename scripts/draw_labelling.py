"""Redraw figures/labelling.png: the real page, in Chromium, on a made-up row."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

FIGURE = Path(__file__).parent.parent / "figures" / "labelling.png"
ROW = {
    "id": "returns-14",
    "history": [
        {"role": "user", "content": "The tent that I ordered has arrived."},
        {"role": "assistant", "content": "Good to hear. How can I help with it?"},
    ],
    "input": "It is too small. Can I send it back, and what will that cost?",
    "output": "You can send the tent back:\n\n"
    "1. Return it **within 30 days** of delivery, unused and in its original bag [1].\n"
    "2. Print the return label from **Orders**. It costs $4, taken from your refund [2].\n"
    "3. The refund reaches your card in 5 business days [3].\n\n"
    "We also collect bulky parcels from your doorstep.",
    "context": [
        "Returns\nYou can return any item within 30 days of delivery. Tents and sleeping bags must be unused "
        "and in their original bag. Send everything back in one box.",
        "Return labels\nPrint a return label from the Orders page. It costs $7, which is taken from your "
        "refund. The label is free if the item arrived damaged.",
        "Refunds\nA refund reaches your card in 5 business days, counted from the day that the warehouse "
        "receives the item. Gift orders are refunded as store credit.",
        "Exchanges\nFor another size, place a new order and return the first one. Stock is not reserved.",
    ],
}


def main() -> None:
    earlier: list[dict[str, object]] = [{"output": f"good {n}", "label": "pass"} for n in range(9)]
    earlier += [{"output": name, "labels": {name: "fail"}} for name in ("grounded", "complete", "polite")]
    waiting: list[dict[str, object]] = [
        {"id": f"returns-{n}", "output": f"answer {n}"} for n in range(20, 37)
    ]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "shop.jsonl")
        path.write_text("".join(json.dumps(row) + "\n" for row in [*earlier, *waiting, ROW]))
        command = [sys.executable, "-m", "calibrate", "label", str(path), "--web", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                link = next(line.strip() for line in server.stdout or () if "http://" in line)
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1290, "height": 720}, device_scale_factor=1.5)
                page.goto(f"{link}#rows")
                page.click(f".line[data-id={ROW['id']}]")
                expect(page.locator("#row")).to_be_visible()
                page.click("#fail")
                page.click("#reasons button")
                expect(page.locator("#said")).to_contain_text("grounded")
                page.click(f".line[data-id={ROW['id']}]")
                page.get_by_role("button", name="[2]").click()
                page.locator("#text-context").evaluate("pane => pane.scrollTo(0, 0)")
                page.screenshot(path=FIGURE)
            finally:
                server.kill()


if __name__ == "__main__":
    main()
