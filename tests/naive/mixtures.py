"""EM for Gaussians with missing values, row by row from the textbook's conditional distributions."""

import numpy as np
from scipy.stats import multivariate_normal


def densities(points, weights, means, covariances):
    def density(row, mean, covariance):
        seen = ~np.isnan(row)
        return multivariate_normal.pdf(row[seen], mean[seen], covariance[np.ix_(seen, seen)])

    return weights * np.array([[density(row, *own) for own in zip(means, covariances, strict=True)] for row in points])


def maximised(points, shares, means, covariances, kind, ridge):
    new_means, new_covariances = [], []
    for own, mean, covariance in zip(shares.T, means, covariances, strict=True):
        filled, doubt = points.copy(), np.zeros_like(covariance)
        for row, share in zip(filled, own, strict=True):
            if not (gap := np.isnan(row)).any():
                continue
            slopes = covariance[np.ix_(gap, ~gap)] @ np.linalg.inv(covariance[np.ix_(~gap, ~gap)])
            row[gap] = mean[gap] + slopes @ (row[~gap] - mean[~gap])
            doubt[np.ix_(gap, gap)] += share * (covariance[np.ix_(gap, gap)] - slopes @ covariance[np.ix_(~gap, gap)])
        new_means.append(own @ filled / own.sum())
        centred = filled - new_means[-1]
        new_covariances.append(((centred.T * own) @ centred + doubt) / own.sum() + np.diag(ridge))
    weights = shares.mean(axis=0)
    shaped = {
        "full": lambda matrix: matrix,
        "diagonal": lambda matrix: np.diag(np.diag(matrix)),
        "spherical": lambda matrix: np.eye(len(matrix)) * np.diag(matrix).mean(),
        "tied": lambda _: np.average(new_covariances, axis=0, weights=weights),
    }[kind]
    return weights, np.array(new_means), np.array([shaped(matrix) for matrix in new_covariances])


def started(points, centres, kind):
    """The weights, means and covariances of the rows nearest to each centre."""
    labels = np.nansum((points[:, None] - centres) ** 2, axis=2).argmin(axis=1)
    variances = np.nanvar(points, axis=0)
    vague = [np.diag(variances)] * len(centres)
    return maximised(points, np.eye(len(centres))[labels], centres, vague, kind, 1e-6 * variances)


def fitted(points, centres, kind, rounds):
    mixture = started(points, centres, kind)
    for _ in range(rounds):
        joint = densities(points, *mixture)
        shares = joint / joint.sum(axis=1, keepdims=True)
        mixture = maximised(points, shares, *mixture[1:], kind, 1e-6 * np.nanvar(points, axis=0))
    return mixture
