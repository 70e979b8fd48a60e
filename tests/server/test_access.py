import httpx
import pytest

from distress.posts import InputError
from distress.server.access import API_TOKEN_VARIABLE, Access
from distress.server.replies import RequestError
from distress.server.run import open_service
from tests.server.running import running

BODY = {"texts": ["a calm day"]}


def bearer(token):
    return {"authorization": f"Bearer {token}"}


@pytest.mark.parametrize("path", ["/", "/?token=wrong", "/review/batches", "/review/posts/1", "/review/phrases"])
def test_the_page_and_the_store_need_the_token(api, path):
    assert api.get(path).status_code == 401
    assert api.get(path, headers=bearer("wrong")).status_code == 401


def test_the_printed_address_opens_the_page_under_a_strict_policy(service):
    assert service.address.startswith("http://127.0.0.1:")
    page = httpx.get(service.page_address, trust_env=False)
    assert page.status_code == 200
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert page.headers["referrer-policy"] == "no-referrer"
    assert "set-cookie" not in page.headers


@pytest.mark.parametrize(
    "headers",
    [{"host": "forum.example"}, {"host": "localhost.example"}, {"origin": "http://forum.example"}, {"origin": "null"}],
)
def test_a_foreign_host_or_origin_is_refused(api, headers):
    assert api.post("/v1/score", json=BODY, headers=headers).status_code == 403


def test_off_loopback_scoring_needs_a_token():
    access = Access(loopback=False)

    def check(path, *headers):
        access.check({"path": path, "method": "POST", "headers": [(b"host", b"192.0.2.1:8000"), *headers]})

    for path in "/v1/score", "/predict", "/", "/info", "/metrics":
        with pytest.raises(RequestError, match="token"):
            check(path)
        check(path, (b"authorization", f"Bearer {access.token}".encode()))
    check("/health")


def test_the_api_token_scores_but_never_opens_the_store(model, tmp_path, monkeypatch):
    monkeypatch.setenv(API_TOKEN_VARIABLE, token := "a-token-for-the-forum")
    with (
        running(model, tmp_path / "review.sqlite", names=["forum.example"]) as service,
        httpx.Client(base_url=service.address, headers={"host": "forum.example"}, trust_env=False) as client,
    ):
        assert client.post("/v1/score", json=BODY).status_code == 401
        assert client.post("/v1/score", json=BODY, headers=bearer(token)).status_code == 200
        assert client.get("/review/batches", headers=bearer(token)).status_code == 401


def test_a_proxys_name_closes_scoring():
    assert Access(loopback=True).scoring_is_open
    assert not Access(loopback=True, names=["forum.example"]).scoring_is_open


def test_a_weak_api_token_is_refused():
    with pytest.raises(InputError, match="16"):
        Access(loopback=True, api_token="short")


def test_a_port_in_use_is_named(model, api, tmp_path):
    with pytest.raises(InputError, match="--port"), open_service(model, tmp_path / "store", port=api.base_url.port):
        pass
