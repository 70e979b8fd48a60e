"""Real Ray, on the loopback interface."""

import os
import secrets
import socket

import pytest
from polars.testing import assert_frame_equal

from distress.jobs import run_to_file, scoring_task
from distress.jobs.ray_scores import ray_scoring_task
from distress.jobs.ray_session import configure_ray, without_dashboard_process
from distress.posts import open_posts, read_table


@pytest.fixture(autouse=True)
def _own_environment():
    before = dict(os.environ)
    os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex()
    yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture
def cluster():
    configure_ray(loopback=True)
    from ray.cluster_utils import Cluster

    quick_to_notice = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
    cluster = Cluster()
    try:
        with without_dashboard_process():
            cluster.add_node(num_cpus=1, include_dashboard=False, _system_config=quick_to_notice)
            cluster.add_node(num_cpus=1)
        yield cluster
    finally:
        cluster.shutdown()


def assert_same_as_local(path, output, model, *, explain=False):
    local = output.with_stem("local")
    run_to_file(open_posts(path), scoring_task(model, explain=explain), local)
    assert_frame_equal(read_table(output), read_table(local), abs_tol=1e-4)


def test_a_cluster_that_loses_a_worker_gives_the_same_rows(cluster, dump, model, tmp_path):
    path, output = dump(3_000), tmp_path / "scores.parquet"
    assert cluster.address.startswith("127.0.0.1:")

    def kill_the_worker(rows, share):
        if rows == 1_250:
            cluster.remove_node(*cluster.worker_nodes, allow_graceful=False)

    with ray_scoring_task(model, cluster.address) as task:
        run_to_file(open_posts(path, batch_rows=50), task, output, kill_the_worker)
    assert not cluster.worker_nodes
    assert_same_as_local(path, output, model)


def test_a_local_ray_through_the_command(cli, dump, model, tmp_path):
    path, output = dump(60), tmp_path / "scores.parquet"
    result = cli("score", "--ray", path, "-o", output, "--threads", 1, "--explain")
    assert result.returncode == 0, result.stderr
    assert "awake" not in result.stderr
    assert_same_as_local(path, output, model, explain=True)


def test_a_cluster_that_cannot_be_reached(cli, dump, model, tmp_path):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        result = cli("score", dump(5), "--ray", address, "-o", tmp_path / "scores.csv")
    assert result.returncode == 2
    assert f"error: Cannot reach a Ray cluster at {address}" in result.stderr
    assert not (tmp_path / "scores.csv").exists()
