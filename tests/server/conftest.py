import httpx
import pytest

from tests.server.running import Moderator, running


@pytest.fixture(scope="module")
def api(model, tmp_path_factory):
    """A program's client, which has no token."""
    with (
        running(model, tmp_path_factory.mktemp("api") / "review.sqlite") as service,
        httpx.Client(base_url=service.address, trust_env=False, timeout=60) as client,
    ):
        yield client


@pytest.fixture
def service(model, tmp_path):
    with running(model, tmp_path / "store" / "review.sqlite") as service:
        yield service


@pytest.fixture
def moderator(service):
    with Moderator(service.page_address) as client:
        yield client
