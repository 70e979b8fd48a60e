import json
import os
import socket
import subprocess
import time

import pytest

from tests.server.posts import WORRIED, as_csv
from tests.server.running import Moderator, running, running_command
from tests.tiny import tiny_posts


def test_a_kill_loses_no_decision_and_the_upload_goes_on(model, tmp_path):
    store, texts = tmp_path / "review.sqlite", tiny_posts(6_000)[0]
    with running_command(store, "--threads", "1") as (process, address), Moderator(address) as moderator:
        small = moderator.add(as_csv())
        large = moderator.upload(as_csv(texts)).json()
        while not moderator.ask(f"/batches/{large['id']}")["batch"]["rows"]:
            time.sleep(0.01)
        moderator.answer(moderator.rows(small)[1], labels=[1, 0], note="Called them").raise_for_status()
        process.kill()
    with running(model, store) as service, Moderator(service.page_address) as moderator:
        assert moderator.rows(small)[1]["answer"] == {"labels": [1, 0], "skipped": False, "note": "Called them"}
        exported = moderator.export(moderator.finished(large), tmp_path / "review.csv")
    assert [line.split(",")[1] for line in exported.read_text(encoding="utf-8").splitlines()[1:]] == texts


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")
def test_sigterm_finishes_the_request_in_hand_and_logs_no_post(tmp_path):
    body = json.dumps({"texts": [WORRIED] * 50}).encode()
    head = b"POST /v1/score HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n"
    with running_command(tmp_path / "review.sqlite", stderr=subprocess.PIPE) as (process, address):
        with Moderator(address) as moderator:
            moderator.posts(moderator.add(as_csv()), search="panic")
        with socket.create_connection(("127.0.0.1", moderator.base_url.port), timeout=30) as connection:
            connection.sendall(head % len(body))
            assert connection.recv(100).startswith(b"HTTP/1.1 100")
            process.terminate()
            time.sleep(0.3)
            connection.sendall(body)
            reply = connection.makefile("rb").read()
        printed = "".join(process.communicate(timeout=30))
    assert len(json.loads(reply.partition(b"\r\n\r\n")[2])["results"]) == 50
    assert process.returncode == 0
    assert "panic" not in printed
    assert "Traceback" not in printed
