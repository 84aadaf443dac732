import os
import re
import select
import shutil
import signal
import struct
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest

import calibrate


@pytest.fixture
def goldens(jsonl):
    """Five unlabelled rows, each with a score that no labeller may see."""
    row = {"input": "When do you open?", "reference": "We open at 9 on Monday.", "scores": {"cost": 0.7391}}
    return jsonl([{"id": f"r{n}", "output": f"We open at {n} on Monday.", **row} for n in range(5)])


class Terminal:
    """The real command on a pseudo-terminal, with its output drawn on an emulated screen."""

    def __init__(self, args, folder, command="label"):
        import fcntl
        import termios

        import pyte

        self.master, self.slave = os.openpty()
        fcntl.ioctl(self.slave, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
        self.screen = pyte.Screen(100, 24)
        self.stream = pyte.ByteStream(self.screen)
        self.raw = b""
        env = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES", "NO_COLOR")}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "calibrate", command, *map(str, args)],
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            cwd=folder,
            env=env | {"TERM": "xterm-256color", "PYTHONUTF8": "1"},
            # A run started as a background job would pass on an ignored Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def wait(self, pattern):
        deadline = time.monotonic() + 30
        while True:
            if select.select([self.master], [], [], 0.03)[0]:
                self.raw += (data := os.read(self.master, 65536))
                self.stream.feed(data)
            elif match := re.search(pattern, self.text):
                return match
            assert time.monotonic() < deadline, f"{pattern!r} is not on the screen:\n{self.text}"

    def press(self, keys, then):
        os.write(self.master, keys.encode())
        return self.wait(then)


@pytest.fixture
def terminal(tmp_path):
    pytest.importorskip("termios", reason="needs a pseudo-terminal")
    started = []

    def start(*args, command="label"):
        started.append(Terminal(args, tmp_path, command))
        started[-1].wait("quit")
        return started[-1]

    yield start
    for one in started:
        one.process.kill()
        one.process.wait()
        os.close(one.master)
        os.close(one.slave)


@pytest.fixture
def serve(tmp_path):
    """Start `calibrate label --web`, or another `command`, and return the link that it prints."""

    def start(*args, command="label"):
        line = [sys.executable, "-m", "calibrate", command, *map(str, args), "--web", "--no-browser"]
        server = subprocess.Popen(line, stdout=subprocess.PIPE, text=True, cwd=tmp_path)
        start.servers.append(server)
        return next(line.strip() for line in server.stdout if "http://" in line)

    start.servers = []
    yield start
    for server in start.servers:
        server.kill()
        server.communicate()


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("no Chromium is installed (on Debian: apt-get install chromium)")
    api = pytest.importorskip("playwright.sync_api")
    api.expect.set_options(timeout=30_000)
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A page that must raise no error, break no content policy, and fetch nothing from elsewhere."""
    context = browser.new_context(viewport={"width": 1200, "height": 700})
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on(
        "request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(sent.url)
    )
    yield page
    context.close()
    assert not faults


def restart(serve, link, *args, **options):
    """Kill the server, and start another on its port."""
    serve.servers[-1].kill()
    serve.servers[-1].wait()
    return serve(*args, "--port", urlsplit(link).port, **options)


def press(page, key, then):
    from playwright.sync_api import expect

    page.keyboard.press(key)
    expect(page.locator("#said")).to_contain_text(then)


def shown(page, waiting):
    from playwright.sync_api import expect

    expect(page.locator("#waiting")).to_have_text(f"{waiting} to go")
    expect(page.locator("#row")).to_be_visible()
    return page.inner_text("#row-id")


def stored(path):
    return {row.id: row for row in calibrate.read_goldens(path)}


def unsigned(note):
    return [line.rpartition(": ")[2] for line in note.splitlines()]
