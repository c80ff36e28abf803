"""The network, the trees and the sampling that they learn from."""

import numpy as np
import pytest

from graphrec.ranking.boosting import Booster, Examples
from graphrec.ranking.examples import TrainingSet
from graphrec.ranking.network import Network
from graphrec.ranking.ranker import Ranker
from graphrec.ranking.trees import Trees


def whole_queries(features, labels, size):
    features, labels = features.astype(np.float32), labels.astype(np.float32).ravel()
    return TrainingSet(features, labels, np.zeros_like(labels), np.full(len(labels) // size, size))


def drawn(scores, random):
    """One answer a row, with the chances of a softmax."""
    noisy = scores + random.gumbel(size=scores.shape)
    return noisy == noisy.max(axis=1, keepdims=True)


def test_sampling_the_leading_candidates_does_not_bias_the_network():
    random = np.random.default_rng(0)
    truth = -np.sort(-2 * random.normal(size=(3000, 200)))
    whole = whole_queries(truth.reshape(1, -1), drawn(truth, random), 200)
    sampled = whole.sampled(random)
    assert sampled.labels.sum() == 3000
    assert sampled.sizes.mean() == pytest.approx(16.5, abs=1)
    scores = Network.fit(sampled, random).score(np.float32([[0, 4]]))
    # The truth rises by 4, of which a fifth is left to the trees.
    assert scores[1] - scores[0] == pytest.approx(3.2, abs=0.3)


def test_the_network_learns_what_no_linear_model_can():
    random = np.random.default_rng(0)
    features = random.normal(size=(2, 40_000))
    truth = (features[0] * features[1]).reshape(-1, 10)
    data = whole_queries(features, truth == truth.max(axis=1, keepdims=True), 10)
    assert data.reciprocal_rank(Network.fit(data, random).score(data.features)) > 0.9


@pytest.mark.parametrize("width", [1, 2, 3, 4, 9])
def test_the_network_scores_as_numpy_does_and_alike_in_any_batch(width):
    random = np.random.default_rng(width)
    features = random.normal(size=(width, 700)).astype(np.float32)
    hidden = random.normal(size=(32, width + 1)).astype(np.float32)
    output = random.normal(size=32).astype(np.float32)
    network = Network(np.arange(width), np.ones(width, np.float32), hidden, output)
    units = hidden[:, :-1] @ features + hidden[:, -1:]
    scores = network.score(features)
    assert scores == pytest.approx(output[0] * units[0] + output[1:] @ units[1:].clip(0), abs=1e-3)
    assert network.score(features[:, 301:304]).tolist() == scores[301:304].tolist()


def test_a_feature_that_never_varied_in_training_does_not_count():
    random = np.random.default_rng(0)
    truth = random.normal(size=(200, 10))
    data = whole_queries(np.vstack([truth.ravel(), np.zeros(2000)]), drawn(truth, random), 10)
    first, second = Network.fit(data, random).score(np.float32([[1, 1], [0, 500]]))
    assert first == second


def test_shap_values_add_up_to_differences_in_score():
    random = np.random.default_rng(0)
    features = np.vstack([random.random((3, 2000)), random.normal(size=(1, 2000))])
    labels = (features[0] + features[3] / 4).reshape(200, 10)
    labels = (labels == labels.max(axis=1, keepdims=True)).ravel()
    data = whole_queries(features, labels, 10)
    ranker = Ranker.train(data, data, seed=0, loss="QuerySoftMax", trees=20)
    for columns in [[0, 0], *random.integers(0, 2000, (30, 2))]:
        pair = data.features.take(columns, axis=1)
        gap = np.subtract(*ranker.score(pair))
        assert ranker.contributions(pair).sum() == pytest.approx(gap, abs=1e-3)
    assert data.reciprocal_rank(ranker.score(data.features)) > 0.85


@pytest.mark.parametrize("depth", [1, 6, 10])
def test_the_trees_score_as_catboost_does(depth):
    random = np.random.default_rng(depth)
    features = random.normal(size=(5, 1300)).round(1).astype(np.float32)
    features[1], features[2, ::7] = 0, np.nan  # A constant, and a feature with gaps.
    labels = np.float32(np.nansum(features, axis=0) > 1)
    examples = Examples(features.T, labels, np.arange(1300) // 10)
    booster = Booster.train(examples, loss="QuerySoftMax", trees=8, depth=depth)
    scores = Trees.from_json(booster.to_json()).score(features)
    np.testing.assert_allclose(scores, booster.predict(features.T), atol=1e-9)
    assert np.ptp(scores) > 0
