import numpy as np
import pytest
from scipy.spatial.distance import mahalanobis
from sklearn.feature_selection import f_classif
from sklearn.linear_model import Ridge

from roweisposes_cli.models import novelty
from roweisposes_cli.subspace import regression


def labelled_points(count, width):
    rng = np.random.default_rng(0)
    classes = np.arange(count) % 3
    points = rng.normal(size=(3, width))[classes] + rng.normal(2, 1, (count, width))
    return points.astype(np.float32), classes


@pytest.mark.parametrize("shape", [(20, 50), (50, 20)], ids=["wide", "tall"])
def test_it_is_scikit_learns_ridge_on_numbers_weighted_by_their_f_statistics(shape):
    points, classes = labelled_points(*shape)
    rows = np.arange(len(points) - 5)
    train, known = points[rows].astype(float), classes[rows]
    ratio = f_classif(train, known)[0] * 2 / (len(train) - 3)  # of between to within scatter
    total = train.var(axis=0) * len(train)
    within = total / (1 + ratio)
    scales = np.sqrt(ratio / (1 + ratio) / (within + regression.VARIANCE_FLOOR * within.mean()))
    alpha = regression.RIDGE * (train * scales).var(axis=0).sum()
    theirs = Ridge(alpha).fit(train * scales, np.eye(3)[known]).predict(points * scales)
    ours = regression.Regression.fit(points, rows, known, lambda: points[rows].T @ points[rows])
    np.testing.assert_allclose(ours(points), theirs, atol=1e-3)


@pytest.mark.parametrize("shape", [(20, 50), (50, 20)], ids=["wide", "tall"])
def test_novelty_measures_scipys_mahalanobis_distance(shape):
    points, classes = labelled_points(*shape)
    gaussians = novelty.Gaussians.fit(points, np.arange(len(points)), classes)
    means = np.array([points[classes == own].mean(axis=0) for own in range(3)])
    covariance = np.cov((points - means[classes]).T, bias=True) + gaussians.ridge * np.eye(shape[1])
    new = points[:4] + 1
    theirs = [mahalanobis(point, means[1], np.linalg.inv(covariance)) ** 2 for point in new]
    ours = np.exp(gaussians.log_distance(new, np.ones(4, int))) * shape[1]
    np.testing.assert_allclose(ours, theirs, rtol=1e-3)
