"""Feature selection by fitting each subset to the rows."""

import functools
import itertools

import numpy as np
import pandas as pd


def scorer(frame, target):
    """From a tuple of names to their score."""

    def terms(column):
        if not pd.api.types.is_numeric_dtype(column):
            return pd.get_dummies(column.fillna("missing")).to_numpy(float)[:, 1:]
        return np.column_stack([column.fillna(0)] + [column.isna()] * int(column.hasnans))

    aim = frame[[target]] if pd.api.types.is_numeric_dtype(frame[target]) else pd.get_dummies(frame[target])
    aim, blocks = aim.to_numpy(float), {name: terms(frame[name]) for name in frame if name != target}
    penalty = max(len(frame), len(blocks) ** 2)

    @functools.cache
    def score(names):
        x = np.column_stack([np.ones(len(frame)), *(blocks[name] for name in names)])
        left = ((aim - x @ np.linalg.lstsq(x, aim, rcond=1e-11)[0]) ** 2).sum() / ((aim - aim.mean(0)) ** 2).sum()
        return 1 - left * penalty ** ((x.shape[1] - 1) / len(frame))

    return lambda names: score(tuple(sorted(names)))


def exhaustive(score, names, k):
    sizes = [k] if k else range(len(names) + 1)
    return max((subset for size in sizes for subset in itertools.combinations(names, size)), key=score)


def greedy(score, names, k, start):
    """Forward from no names, or backward from all."""
    chosen, waiting = set(start), list(names)
    while waiting and len(chosen) != k:
        name = max(waiting, key=lambda name: score(chosen ^ {name}))
        if not k and score(chosen ^ {name}) < score(chosen):
            break
        chosen ^= {name}
        waiting.remove(name)
    return chosen
