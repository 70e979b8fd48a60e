"""A real server and a real browser, for the tests, the benchmark and the README's picture."""

import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import httpx

from distress.server.run import open_service

CHROMIUM = shutil.which("chromium")
_QUIET = ("disable-background-networking", "disable-component-update", "disable-sync", "disable-quic", "no-first-run")


@contextmanager
def running(model, store, **options):
    """Serve from a thread of this process."""
    with open_service(model, store, **options) as service:
        thread = threading.Thread(target=service.run)
        thread.start()
        try:
            yield service
        finally:
            service.stop()
            thread.join()


@contextmanager
def running_command(store, *options, **popen):
    """`distress serve` in a process of its own. Gives the process and the address that it printed."""
    command = [sys.executable, "-m", "distress", "serve", "--port", "0", "--store", store, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", **popen) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


@contextmanager
def open_browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[f"--{flag}" for flag in _QUIET])
        yield browser
        browser.close()


class Moderator(httpx.Client):
    """Makes the requests that the page makes."""

    def __init__(self, page_address):
        address, token = page_address.split("/?token=")
        headers = {"authorization": f"Bearer {token}"}
        super().__init__(base_url=f"{address}/review", headers=headers, timeout=120, trust_env=False)

    def ask(self, path, **query):
        return self.get(path, params=query).raise_for_status().json()

    def upload(self, content, name="posts.csv", **query):
        return self.post("/batches", params={"name": name, **query}, content=content)

    def add(self, content, name="posts.csv", **query):
        """Upload a file and wait until it is scored."""
        return self.finished(self.upload(content, name, **query).raise_for_status().json())

    def finished(self, batch):
        while batch["state"] == "scoring":
            time.sleep(0.02 + batch["rows"] / 100_000)
            batch = self.ask(f"/batches/{batch['id']}")["batch"]
        return batch

    def posts(self, batch, show="all", **query):
        return self.ask(f"/batches/{batch['id']}/posts", show=show, **query)["posts"]

    def rows(self, batch):
        return sorted(self.posts(batch), key=lambda post: post["row"])

    def answer(self, post, **answer):
        return self.put(f"/posts/{post['id']}", json={"answer": answer, "version": post["version"]})

    def export(self, batch, path):
        path.write_bytes(self.get(f"/batches/{batch['id']}/export{path.suffix}").raise_for_status().content)
        return path
