"""From scores to probabilities, and on to a class. Arrays have a row for each class and a column for each input row."""

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, kernel


def softmax(logits: Floats) -> Floats:
    """In place. A class that cannot occur has minus infinity."""
    logits -= logits.max(axis=0)
    np.exp(logits, out=logits)
    logits /= logits.sum(axis=0)
    return logits


@kernel
def most_probable(probabilities: Floats, steps: float, left_out: int) -> Codes:
    """The first of the classes that are equal when rounded to 1 / `steps`. The class `left_out` never wins."""
    best, top = np.zeros(probabilities.shape[1], np.int32), np.full(probabilities.shape[1], -1.0)
    for label in range(len(probabilities)):
        if label != left_out:
            for row in range(len(best)):
                rounded = np.floor(probabilities[label, row] * steps + 0.5)
                best[row] = label if rounded > top[row] else best[row]
                top[row] = max(rounded, top[row])
    return best
