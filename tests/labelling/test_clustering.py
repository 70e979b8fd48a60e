import numpy as np
import pytest

from distress.labelling.clustering import cluster
from distress.posts import InputError


def blobs(centres, sizes):
    return np.random.default_rng(0).normal(np.repeat(centres, sizes), 0.01)


@pytest.mark.parametrize("sizes", [(180, 20), (20, 180)])
def test_the_positive_cluster_is_the_one_with_the_higher_centre(sizes):
    scores = blobs([0.1, 0.7], sizes)
    clustering = cluster(scores)
    assert list(clustering.silhouettes) == list(range(2, 10))
    assert clustering.centres == pytest.approx([0.1, 0.7], abs=0.01)
    assert (scores >= clustering.cut).sum() == sizes[1]


def test_more_clusters_are_divided_by_their_centres():
    clustering = cluster(blobs([0.1, 0.6, 0.9], [50, 50, 50]))
    assert len(clustering.centres) == 3
    assert clustering.cut == pytest.approx(0.35, abs=0.01)


def test_one_outlier_among_many_is_in_the_silhouettes_sample():
    assert cluster(np.append(np.zeros(30_000), 0.8)).cut == pytest.approx(0.4)


@pytest.mark.parametrize("scores", [[], [0.1, 0.9], [0.4] * 50, [0.4, 0.4001] * 25])
def test_too_few_scores_or_scores_that_are_all_alike_are_refused(scores):
    with pytest.raises(InputError, match="K-means cannot divide"):
        cluster(np.array(scores))
