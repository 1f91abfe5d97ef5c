"""From the sums of a chunk's rows to their expected outcomes, in place. Each gives minus the log-likelihood."""

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, helper, summing
from dbmine.kernels.elementary import LARGEST_POWER, exp, log1p


@helper
def to_counts(means: Floats, counts: Floats, weights: Floats, size: int) -> float:
    losses = np.empty(size)
    for row in range(size):
        power = min(means[row], LARGEST_POWER)
        means[row] = exp(power)
        losses[row] = weights[row] * (means[row] - counts[row] * power)
    return _total(losses)


@helper
def to_probabilities(means: Floats, rests: Floats, labels: Floats, classes: Ints, weights: Floats, size: int) -> float:
    """`rests` gets 1 less each probability, with all its digits. The reference class has a logit of 0."""
    # Of each row: the greatest logit, its output, the odds of all other classes against that one, and the loss.
    top, best, others, losses = np.zeros(size), np.full(size, -1), np.empty(size), np.zeros(size)
    for output in range(len(means)):
        logits, label = means[output], classes[output]
        for row in range(size):
            logit = logits[row]
            losses[row] -= logit if labels[row] == label else 0.0
            top[row], best[row] = max(top[row], logit), output if logit > top[row] else best[row]
    for row in range(size):
        odds = exp(-top[row])
        others[row] = odds if best[row] >= 0 else 0.0
    for output in range(len(means)):
        own = means[output]
        for row in range(size):
            own[row] = odds = exp(own[row] - top[row])
            others[row] += odds if best[row] != output else 0.0
    for output in range(len(means)):
        own, rest = means[output], rests[output]
        for row in range(size):
            share, other = 1 / (1 + others[row]), others[row]
            own[row] = chance = own[row] * share
            rest[row] = other * share if best[row] == output else 1 - chance
    for row in range(size):
        losses[row] = weights[row] * (top[row] + losses[row] + log1p(others[row]))
    return _total(losses)


@summing
def _total(values: Floats) -> float:
    total = 0.0
    for at in range(len(values)):
        total += values[at]
    return total
