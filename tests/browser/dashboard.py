"""Drives the dashboard in Chromium. Shared by the browser tests and the benchmarks."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import TimeoutError as WaitedTooLong
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 60_000
LAUNCH = {"executable_path": shutil.which("chromium"), "args": ["--disable-gpu"]}
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def running_server(*options, environment=None, log=subprocess.DEVNULL, python=sys.executable, cwd=None):
    """Yields the address and the process of `cdm app` on a free loopback port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [python, "-m", "cdm_core", "app", "--no-browser", "--port", str(port), *options]
    process = subprocess.Popen(command, env=os.environ | (environment or {}), stdout=log, stderr=log, cwd=cwd)
    address = f"http://127.0.0.1:{port}"
    try:
        for _ in range(600):
            try:
                urllib.request.urlopen(f"{address}/_stcore/health").close()
                break
            except OSError:
                assert process.poll() is None, "the server stopped"
                time.sleep(0.1)
        yield address, process
    finally:
        process.terminate()
        process.wait(30)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(**LAUNCH)
        yield browser
        browser.close()


class Visitor:
    """One person in their own browser profile. Records every request that their pages make."""

    def __init__(self, browser, address, **context):
        self.address = address
        self.context = browser.new_context(
            **{"viewport": {"width": 1366, "height": 900}, "reduced_motion": "reduce"} | context
        )
        self.context.set_default_timeout(PATIENCE_MS)
        self.requests = []
        self.context.on("request", lambda request: self.requests.append(request.url))
        self.page = self.context.new_page()
        self.script_errors = []
        self.page.on("pageerror", lambda error: self.script_errors.append(str(error)))
        self.page.goto(address)
        self.see("CDM Dashboard")

    @property
    def main(self):
        return self.page.get_by_test_id("stMain")

    @property
    def outside_requests(self):
        return [url for url in self.requests if not url.startswith((self.address, "data:", "blob:", "file:"))]

    def settle(self):
        """Waits until the page has been redrawn."""
        self.page.wait_for_timeout(250)
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        expect(self.page.get_by_test_id("stSkeleton")).to_have_count(0)  # charts and tables load later

    def see(self, text):
        expect(self.main.get_by_text(text).locator("visible=true").first).to_be_visible()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).locator("visible=true").first.click()
        self.settle()

    def pick(self, text):
        """Clicks a radio button, switch or segment by its text."""
        self.main.get_by_text(text, exact=True).locator("visible=true").first.click()
        self.settle()

    def open(self, title):
        self.page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
        self.settle()

    def select(self, label, option):
        box = self.page.get_by_role("combobox", name=re.compile(f"{re.escape(label)}$")).first
        for attempts_left in range(5, -1, -1):
            box.click()
            box.fill(option)  # a long list draws only the options in view
            try:
                self.page.get_by_role("option", name=option, exact=True).click(timeout=5000)
                break
            except WaitedTooLong:  # the list closes if the page is still moving, as while a section unfolds
                if not attempts_left:
                    raise
                box.fill("")
                box.blur()
        self.settle()

    def add(self, label, option):
        """Adds to a list of several choices, and closes it."""
        for _ in range(5):  # a click can miss while the page is still moving
            self.select(label, option)
            self.page.keyboard.press("Escape")
            if self.page.locator(f'[aria-label="Remove {option}"]').count():
                return
        raise AssertionError(f"{option} could not be chosen")

    def type(self, label, text):
        box = self.page.get_by_label(label).and_(self.page.locator("input, textarea")).locator("visible=true").first
        box.fill(text)
        box.blur()
        self.settle()

    def upload(self, name, *paths):
        """`name` is the uploader's, as given to `receive_files`."""
        self.page.locator(f"[class*='st-key-{name}_upload'] input[type=file]").set_input_files(paths)
        self.see(Path(paths[-1]).name)
        self.page.wait_for_timeout(400)
        self.settle()

    def download(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).locator("visible=true").first.click()
        return Path(download.value.path()).read_bytes()

    def chart(self, key):
        """The traces of a chart, once it is drawn."""
        plot = self.page.locator(f".st-key-{key.replace(' ', '-')} .js-plotly-plot")
        expect(plot.locator(".main-svg").first).to_be_visible()
        return plot.evaluate(
            "plot => plot._fullData.map(t => ({type: t.type, name: t.name, x: [...t.x], y: [...t.y]}))"
        )
