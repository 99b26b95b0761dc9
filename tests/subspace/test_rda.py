import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import eigh, subspace_angles
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from roweisposes_cli.subspace import distances
from roweisposes_cli.subspace.rda import fisher_directions, normalised, roweis_directions
from roweisposes_cli.subspace.scatter import Scatter

POSES = np.repeat(np.arange(4), [10, 25, 14, 40])
_rng = np.random.default_rng(0)
FRAMES = (
    _rng.normal(size=(len(POSES), 7)) @ _rng.normal(size=(7, 7))
    + 3 * _rng.normal(size=(4, 7))[POSES]
)
MEANS = np.array([FRAMES[np.equal(POSES, pose)].mean(axis=0) for pose in range(4)])
WITHIN = (FRAMES - MEANS[POSES]).T @ (FRAMES - MEANS[POSES])
CENTRED = FRAMES - FRAMES.mean(axis=0)
LABEL_KERNEL = np.equal.outer(POSES, POSES)
shares = st.sampled_from([0, 0.1, 0.5, 0.95, 1])


def assert_same_directions(ours, theirs, atol=1e-7):
    np.testing.assert_allclose(
        normalised(ours, "constraint"), normalised(theirs, "constraint"), atol=atol
    )


@given(shares, shares)
def test_rda_solves_the_papers_n_by_n_equations(r1, r2):
    first = CENTRED.T @ (r1 * LABEL_KERNEL + (1 - r1) * np.eye(len(POSES))) @ CENTRED
    second = r2 * WITHIN + (1 - r2) * np.eye(7)
    ours = roweis_directions(Scatter.of(FRAMES, POSES), r1, r2, 3)
    assert_same_directions(ours, eigh(first, second)[1][:, :-4:-1])


@given(shares, st.sampled_from([0, 0.3, 0.95]))
def test_balanced_rda_gives_the_terms_equal_traces(r1, r2):
    supervised, total = CENTRED.T @ LABEL_KERNEL @ CENTRED, CENTRED.T @ CENTRED
    first = r1 * supervised / np.trace(supervised) + (1 - r1) * total / np.trace(total)
    second = (r2 * WITHIN + (1 - r2) * np.trace(WITHIN) / 7 * np.eye(7)) / len(POSES)
    ours = roweis_directions(Scatter.of(FRAMES, POSES), r1, r2, 3, balanced=True)
    assert_same_directions(ours, eigh(first, second)[1][:, :-4:-1], atol=1e-4)


@given(shares, shares)
def test_balanced_rda_ignores_units_and_the_amount_of_data(r1, r2):
    once = roweis_directions(Scatter.of(FRAMES, POSES), r1, r2, 3, balanced=True)
    more = Scatter.of(np.tile(1000 * FRAMES, (3, 1)), np.tile(POSES, 3))
    assert_same_directions(
        1000 * roweis_directions(more, r1, r2, 3, balanced=True), once, atol=1e-3
    )


def test_eigenposes_are_principal_components():
    assert_same_directions(
        roweis_directions(Scatter.of(FRAMES, POSES), 0, 0, 3), PCA(3).fit(FRAMES).components_.T
    )


def test_fisherposes_and_lda_are_scikit_learns_discriminants():
    theirs = normalised(
        LinearDiscriminantAnalysis(solver="eigen").fit(FRAMES, POSES).scalings_[:, :3], "length"
    )
    scatter = Scatter.of(FRAMES, POSES)
    for ours in (roweis_directions(scatter, 0, 1, 3), fisher_directions(scatter, 3)):
        np.testing.assert_allclose(normalised(ours, "length"), theirs, atol=1e-7)


def test_lda_can_take_its_scatter_about_the_mean_of_the_pose_means():
    apart = MEANS - MEANS.mean(axis=0)
    theirs = eigh((apart.T * np.bincount(POSES)) @ apart, WITHIN)[1][:, :-4:-1]
    assert_same_directions(
        fisher_directions(Scatter.of(FRAMES, POSES), 3, about_pose_means=True), theirs
    )


def test_a_constant_direction_changes_nothing():
    with_copy = np.column_stack([FRAMES, FRAMES[:, 0]]).astype(np.float32)
    ours = with_copy @ roweis_directions(Scatter.of(with_copy, POSES), 0, 1, 3)
    plain = FRAMES @ roweis_directions(Scatter.of(FRAMES, POSES), 0, 1, 3)
    assert subspace_angles(ours, plain).max() < 1e-5


@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize("r1", [0, 1])
def test_one_frame_for_each_pose_still_gives_a_model_that_separates_them(r1, balanced):
    embedded = MEANS @ roweis_directions(
        Scatter.of(MEANS, np.arange(4)), r1, 1, 3, balanced=balanced
    )
    assert np.isfinite(embedded).all()
    assert (cdist(embedded, embedded) + np.eye(4)).min() > 0.1


def test_scatter_from_sums_is_scatter_from_frames():
    counts = np.bincount(POSES)
    summed = Scatter.from_sums(counts, MEANS * counts[:, None], FRAMES.T @ FRAMES)
    np.testing.assert_allclose(summed.within, WITHIN)
    assert summed.total_trace == pytest.approx(np.sum(CENTRED**2))


def test_distances_are_scipys():
    np.testing.assert_allclose(
        distances.squared_euclidean(FRAMES, MEANS), cdist(FRAMES, MEANS) ** 2
    )
    whiteners, log_dets = distances.pose_whiteners(FRAMES, POSES, MEANS, 10, relative=False)
    ours = distances.squared_mahalanobis(FRAMES, MEANS, whiteners)
    for pose in range(4):
        covariance = np.cov(FRAMES[np.equal(POSES, pose)].T) + 10 * np.eye(7)
        theirs = cdist(FRAMES, MEANS[[pose]], "mahalanobis", VI=np.linalg.inv(covariance))
        np.testing.assert_allclose(ours[:, pose], theirs[:, 0] ** 2)
        assert log_dets[pose] == pytest.approx(np.linalg.slogdet(covariance)[1])
