import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import distress
from distress.scoring import ModelError
from distress.scoring.folder import BUNDLED, CARD, GRAPH, MANIFEST, TOKENIZER, read_folder, write_folder

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "scale"]), inner),
    max_leaves=5,
)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED, tmp_path / "mödel folder")


def edit_manifest(folder, **changes):
    original = json.loads((BUNDLED / MANIFEST).read_bytes())
    (folder / MANIFEST).write_text(json.dumps(original | changes))


def test_the_bundled_folder_is_small_and_holds_no_code():
    assert {path.name for path in BUNDLED.iterdir()} == {MANIFEST, TOKENIZER, GRAPH, CARD}
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) < 30e6


def test_a_copy_scores_alike(model, folder):
    copy = distress.load(str(folder))
    assert copy.fingerprint == model.fingerprint
    assert copy.score(["I am worried"]).equals(model.score(["I am worried"]))


@pytest.mark.parametrize("name", [MANIFEST, TOKENIZER, GRAPH])
@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:-9])])
def test_a_missing_or_cut_file_is_named(folder, name, harm):
    harm(folder / name)
    with pytest.raises(ModelError, match=r"damaged|not a model folder"):
        distress.load(folder)


def test_a_graph_that_is_none_is_refused_even_with_a_right_checksum(folder):
    manifest, files = read_folder(folder)
    write_folder(folder, manifest, files | {GRAPH: b"no graph"})
    with pytest.raises(ModelError, match="damaged"):
        distress.load(folder)


def test_a_newer_format_asks_for_an_upgrade(cli, folder, tmp_path):
    edit_manifest(folder, format_version=99, unheard_of=True)
    result = cli("score", "--text", "hello", "--model", folder, "-o", tmp_path / "scores.csv")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "Upgrade distress" in result.stderr
    assert not (tmp_path / "scores.csv").exists()


def test_a_manifest_with_the_wrong_number_of_outputs_is_refused(folder):
    edit_manifest(folder, outputs=[{"name": "stress"}])
    with pytest.raises(ModelError, match="different outputs"):
        distress.load(folder)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return shutil.copytree(BUNDLED, tmp_path_factory.mktemp("fuzz") / "model")


@given(st.sampled_from(["format_version", "name", "outputs", "exclusive", "window", "sha256", "other"]), JSON)
def test_any_manifest_opens_or_is_refused_clearly(scratch, key, value):
    edit_manifest(scratch, **{key: value})
    try:
        opened = distress.load(scratch)
    except ModelError as error:
        assert str(scratch) in str(error)
    else:
        assert opened.score(["I am worried"])["status"][0] == "ok"
