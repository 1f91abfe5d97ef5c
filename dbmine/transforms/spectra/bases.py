"""The Fourier and wavelet transforms. Each row of a matrix is one series, of any length."""

import math
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dbmine.core.plans import Shape

Matrix: TypeAlias = NDArray[Any]

FOURIER_TERMS = Shape(
    series="BIGINT",
    frequency="BIGINT",
    period="DOUBLE",
    amplitude="DOUBLE",
    phase="DOUBLE",
    real="DOUBLE",
    imaginary="DOUBLE",
)
WAVELET_TERMS = Shape(series="BIGINT", level="INTEGER", position="BIGINT", coefficient="DOUBLE")

_ROOT_3 = math.sqrt(3)
_FILTERS = {
    "haar": np.array([1, 1]) / math.sqrt(2),
    "daubechies4": np.array([1 + _ROOT_3, 3 + _ROOT_3, 3 - _ROOT_3, 1 - _ROOT_3]) / math.sqrt(32),
}


class Basis(Protocol):
    terms: Shape

    def forward(self, series: Matrix) -> Matrix:
        """The coefficients, from coarse to fine."""

    def inverse(self, coefficients: Matrix, length: int) -> Matrix: ...

    def describe(self, places: NDArray[np.int64], coefficients: Matrix, length: int) -> dict[str, Any]:
        """The columns of `terms` after `series`, for the coefficients that stand at these places."""


class Fourier:
    terms = FOURIER_TERMS

    def forward(self, series: Matrix) -> Matrix:
        return np.fft.rfft(series)

    def inverse(self, coefficients: Matrix, length: int) -> Matrix:
        return np.fft.irfft(coefficients, length)

    def describe(self, places: NDArray[np.int64], coefficients: Matrix, length: int) -> dict[str, Any]:
        has_mirror_image = 2 * places % length != 0
        return {
            "frequency": places,
            "period": np.ma.divide(length, places),
            "amplitude": np.abs(coefficients) / length * (1 + has_mirror_image),
            "phase": np.angle(coefficients),
            "real": coefficients.real,
            "imaginary": coefficients.imag,
        }


class Wavelet:
    """The pyramid algorithm, down to one value. A series wraps around, and an odd one repeats its last value."""

    terms = WAVELET_TERMS

    def __init__(self, name: str) -> None:
        smooth = _FILTERS[name]
        detail = smooth[::-1] * (-1) ** np.arange(len(smooth))
        # For each weight: how many pairs ahead it looks, at which of the pair, and its two values.
        self._taps = [
            (*divmod(tap + 1 - len(smooth) // 2, 2), *weights)
            for tap, weights in enumerate(zip(smooth, detail, strict=True))
        ]

    def forward(self, series: Matrix) -> Matrix:
        levels = []
        while series.shape[1] > 1:
            if series.shape[1] % 2:
                series = np.hstack([series, series[:, -1:]])
            smooth, detail = np.zeros((2, len(series), series.shape[1] // 2))
            for ahead, side, low, high in self._taps:
                values = _rolled(series[:, side::2], -ahead)
                smooth += low * values
                detail += high * values
            levels.append(detail)
            series = smooth
        return np.hstack([series, *levels[::-1]])

    def inverse(self, coefficients: Matrix, length: int) -> Matrix:
        series, start = coefficients[:, :1], 1
        for size in _level_sizes(length)[1:]:
            smooth, detail = series[:, :size], coefficients[:, start : start + size]
            series = np.zeros((len(series), 2 * size))
            for ahead, side, low, high in self._taps:
                series[:, side::2] += _rolled(low * smooth + high * detail, ahead)
            start += size
        return series[:, :length]

    def describe(self, places: NDArray[np.int64], coefficients: Matrix, length: int) -> dict[str, Any]:
        starts = np.cumsum([0, *_level_sizes(length)])
        levels = np.searchsorted(starts, places, side="right") - 1
        return {"level": levels.astype(np.int32), "position": places - starts[levels], "coefficient": coefficients}


def _level_sizes(length: int) -> list[int]:
    return [1, *(-(-length // 2**depth) for depth in range((length - 1).bit_length(), 0, -1))]


def _rolled(matrix: Matrix, shift: int) -> Matrix:
    return np.roll(matrix, shift, axis=1) if shift else matrix
