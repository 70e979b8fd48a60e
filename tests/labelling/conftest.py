import pytest

from tests.labelling.tiny_nli import tiny_nli


@pytest.fixture(scope="session")
def nli(tmp_path_factory):
    return tiny_nli(tmp_path_factory.mktemp("nli"))
