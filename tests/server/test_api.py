import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from huggingface_hub import InferenceClient
from hypothesis import given
from hypothesis import strategies as st

from distress.server import scheduler
from distress.server.api import MAX_TEXTS
from distress.server.bodies import MAX_BODY_BYTES
from distress.server.replies import RequestError
from tests.server.posts import CALM, SPANISH, TEXTS, WORRIED


@pytest.mark.parametrize("explain", [False, True])
@pytest.mark.parametrize("copies", [1, 150])
def test_results_are_the_librarys(api, model, explain, copies):
    texts = [*TEXTS, None, "", "x " * 60_000][: 9 if copies == 1 else 8] * copies
    results = api.post("/v1/score", json={"texts": texts, "explain": explain}).json()["results"]
    assert results == model.score(texts, explain=explain).to_dicts()


def test_no_texts_give_no_results(api):
    assert api.post("/v1/score", json={"texts": []}).json() == {"results": []}


def test_callers_at_the_same_time_each_get_their_own_scores(api, model):
    texts = [f"{WORRIED if number % 2 else CALM} That was day {number}." for number in range(64)]

    def ask(number):
        body = {"texts": [texts[number]], "explain": number % 3 == 0}
        return api.post("/v1/score", json=body).json()["results"][0]["stress"]

    with ThreadPoolExecutor(16) as clients:
        assert list(clients.map(ask, range(64))) == pytest.approx(model.score(texts)["stress"].to_list(), abs=1e-4)


def test_predict_has_the_shapes_of_text_embeddings_inference(api, model):
    one = api.post("/predict", json={"inputs": WORRIED, "truncate": True}).json()
    row = model.score([WORRIED]).row(0, named=True)
    assert {each["label"]: each["score"] for each in one} == {name: row[name] for name in model.names}
    assert one[0]["score"] >= one[1]["score"]
    several = api.post("/predict", json={"inputs": [[WORRIED], [SPANISH]]}).json()
    assert several[0] == one
    assert several[1][0] == {"label": "stress", "score": None, "status": "not_english"}


@pytest.mark.parametrize("inputs", [["a post", "another"], [["a post", "another"]]])
def test_a_pair_is_refused_rather_than_merged(api, inputs):
    reply = api.post("/predict", json={"inputs": inputs})
    assert reply.status_code == 422
    assert '[["a"], ["b"]]' in reply.json()["error"]


def test_the_hugging_face_client_gets_every_label(api, model):
    client = InferenceClient(str(api.base_url), token="unused")
    scores = {each.label: each.score for each in client.text_classification(WORRIED)}
    assert scores == model.score([WORRIED])[list(model.names)].row(0, named=True)
    assert len(client.text_classification(WORRIED, top_k=1)) == 1


def test_a_lone_post_that_cannot_be_scored_gets_no_number(api):
    reply = api.post("/", json={"inputs": SPANISH})
    assert (reply.status_code, reply.json()["post_status"]) == (422, "not_english")


@pytest.mark.parametrize(
    ("path", "body", "code", "named"),
    [
        ("/v1/score", b"{}", 422, "texts"),
        ("/v1/score", b'{"texts": "one"}', 422, "texts"),
        ("/v1/score", b'{"texts": [1]}', 422, "texts[0]"),
        ("/v1/score", b'{"texts": [], "explain": "yes"}', 422, "explain"),
        ("/v1/score", b'{"texts": [], "explian": true}', 422, "explian"),
        ("/v1/score", b'{"texts": ["a"', 400, "JSON"),
        ("/v1/score", b'{"texts": ["\xff"]}', 400, "UTF-8"),
        ("/predict", b'{"inputs": "a", "raw_scores": true}', 422, "raw_scores"),
        ("/predict", b'{"inputs": "a", "other": ' + b"[" * 100_000, 400, "JSON"),
        ("/", b'{"inputs": "a", "parameters": {"top_k": 0}}', 422, "top_k"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_malformed_request_is_told_what_is_wrong(api, path, body, code, named):
    reply = api.post(path, content=body)
    assert reply.status_code == code
    assert named in reply.json()["error"]


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["texts", "inputs", "parameters", "top_k"]), inner),
    max_leaves=8,
)


@given(path=st.sampled_from(["/v1/score", "/predict", "/"]), value=ANY_JSON)
def test_no_json_makes_the_server_fail(api, path, value):
    body = json.dumps({"texts" if path == "/v1/score" else "inputs": value})
    assert api.post(path, content=body).status_code in (200, 422)


def test_half_an_emoji_does_not_cost_the_post(api):
    reply = api.post("/v1/score", content=b'{"texts": ["I am so worried about the rent \\ud83d"]}')
    assert reply.json()["results"][0]["status"] == "ok"


def test_the_batch_limit_from_both_sides(api):
    assert len(api.post("/v1/score", json={"texts": [""] * MAX_TEXTS}).json()["results"]) == MAX_TEXTS
    assert api.post("/v1/score", json={"texts": [""] * (MAX_TEXTS + 1)}).status_code == 413


def open_request(api, length):
    connection = socket.create_connection((api.base_url.host, api.base_url.port), timeout=30)
    connection.sendall(b"POST /v1/score HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % length)
    return connection


def test_a_large_body_is_refused_before_it_is_sent(api):
    with open_request(api, MAX_BODY_BYTES + 1) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_large_body_of_unknown_length_is_refused(api):
    assert api.post("/v1/score", content=(b" " * (1 << 20) for _ in range(17))).status_code == 413


def test_a_stalled_upload_holds_up_nobody(api):
    with open_request(api, 1_000_000) as connection:
        connection.sendall(b'{"texts": ["' + b"a " * 100_000)
        assert api.post("/v1/score", json={"texts": [CALM]}).status_code == 200


def test_a_single_post_overtakes_a_large_request(model):
    async def race(queue):
        large = asyncio.create_task(queue.rows([f"{WORRIED * 10} {number}" for number in range(300)]))
        await asyncio.sleep(0)
        await queue.rows([CALM])
        return large.done(), len(await large)

    queue = scheduler.Scheduler(model)
    assert asyncio.run(race(queue)) == (False, 300)
    queue.close()


def test_a_full_queue_refuses_and_then_recovers(model):
    async def flood(queue):
        asked = (queue.rows([""]) for _ in range(scheduler.MAX_SMALL_REQUESTS + 3))
        return await asyncio.gather(*asked, return_exceptions=True), await queue.rows([CALM])

    queue = scheduler.Scheduler(model)
    replies, later = asyncio.run(flood(queue))
    queue.close()
    refusals = [reply.reply() for reply in replies if isinstance(reply, RequestError)]
    assert [(each.status_code, each.headers["retry-after"]) for each in refusals] == [(429, "1")] * 3
    assert later[0]["status"] == "ok"


def test_health_info_and_metrics(api, model):
    api.post("/v1/score", json={"texts": ["zebra crossing worries me"]})
    api.get("/zebra")
    assert api.get("/health").json() == {"status": "ok"}
    assert api.get("/info").json()["thresholds"] == dict(zip(model.names, model.thresholds, strict=True))
    metrics = api.get("/metrics").text
    assert 'distress_requests_total{code="200",route="/v1/score"}' in metrics
    assert "zebra" not in metrics


def test_the_schema_describes_the_real_reply(api):
    paths = api.get("/openapi.json").json()["paths"]
    schema = paths["/v1/score"]["post"]["responses"]["200"]["content"]["application/json"]["schema"]
    (result,) = api.post("/v1/score", json={"texts": [CALM], "explain": True}).json()["results"]
    assert list(schema["properties"]["results"]["items"]["properties"]) == list(result)
    assert not any(path.startswith("/review") for path in paths)
