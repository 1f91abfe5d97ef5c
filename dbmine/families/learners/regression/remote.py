"""A regression's passes over rows that are in a warehouse."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dbmine.families.learners.regression.gaps import gap_warning
from dbmine.families.learners.regression.products import Products, require_room
from dbmine.families.learners.regression.tallied import Entries, complete_cells, sums_of_cells
from dbmine.kernels.compiling import Ints
from dbmine.kernels.regression.rows import count_constants
from dbmine.kernels.regression.solving import accumulate
from dbmine.learning.dataset import Dataset
from dbmine.learning.remote import RemoteRows
from dbmine.learning.tallied import matrix
from dbmine.models.form import Floats
from dbmine.models.forms.linear.terms import Terms

_SUMS_AT_ONCE = 600
# A centre is too rough if less than this share of the shifted squares is spread.
_LEAST_SPREAD = 1e-3

_Fetch = Callable[..., pa.Table]  # a method of `RemoteRows`


class Passes:
    def __init__(self, data: Dataset, rows: RemoteRows, terms: Terms) -> None:
        self._data, self._rows, self._terms = data, rows, terms
        self._names = [*data.schema.features.number_names, "target"]
        # Whether the sums are taken for each combination of levels, which is far quicker than stacking them.
        self._is_crossed = "products" in data.tallies and "products" in data.tallies["products"].column_names

    def products(self, uncentered: Sequence[str]) -> Products:
        """About centres near the means, but for the columns `uncentered` of `training`, as in the learner's opening."""
        is_centered = np.array([name not in uncentered for name in self._names])
        centers = np.array([self._rows.centers.get(name, 0.0) for name in self._names]) * is_centered
        products = self._about(centers, is_first=True)
        for _ in range(2):  # the first mean of equal values may miss them by a rounding error
            firsts = [*range(1, self._terms.dense, self._terms.degree), -1]
            shifted, squares = products.rounded[firsts, 0], products.rounded[firsts, firsts]
            if (is_centered & (shifted * (shifted / products.weight) > (1 - _LEAST_SPREAD) * squares)).any():
                products = self._about(products.means * is_centered)
        return products

    def precise_products(self, plain: Products, is_centered: bool) -> Products:
        terms = self._terms
        require_room(self._data, terms, is_precise=True)
        if is_centered and terms.degree > 1:  # powers are the more alike, the farther their centre is from the mean
            plain = self._about(plain.means)
        numeric = [*range(terms.dense), terms.count]
        scales = np.ones(terms.count + 1)
        scales[numeric[1:]] = _scale(np.sqrt(plain.rounded.diagonal()[numeric[1:]] / plain.weight))
        weight_scale = float(_scale(np.array(plain.weight)))
        context = {
            **self._context(plain.centers),
            "scales": [weight_scale, *scales[numeric[1:]].tolist()],
            "finer": 2.0 ** (self._data.count.bit_length() - 49),
        }
        (digits,), _ = self._stacked(self._rows.fetch, "precise_products", context, [0], digits=3)
        sums = np.zeros((1, 1, *plain.rounded.shape), np.complex128)
        for part in np.moveaxis(digits, -1, 0):
            accumulate(sums.ravel(), (part / weight_scale / scales / scales[:, None]).astype(np.complex128).ravel())
        return Products(terms, plain.centers, sums, plain.dropped, plain.warnings)

    def derivatives(self, centers: Floats, slopes: Floats, classes: Ints) -> Floats:
        """What the kernel of that name gives."""
        terms, schema, costs = self._terms, self._data.schema, self._data.costs
        tables = {
            f"slopes_{name}": pa.table({"level": levels} | {f"slope{k}": own[span] for k, own in enumerate(slopes)})
            for name, levels, span in zip(
                schema.features.category_names, schema.levels, terms.spans[terms.numbers :], strict=True
            )
        }
        context = {
            **self._context(centers),
            "slopes": slopes[:, : terms.dense].tolist(),
            "classes": schema.classes,
            "outputs": classes.tolist(),
            "costs": None if costs is None else costs.tolist(),
            "is_stacked": not self._is_crossed,
        }
        fetch: _Fetch = functools.partial(self._rows.fetch, **tables)
        pairs = np.tril_indices(len(slopes))
        sums, parts = np.zeros((len(slopes), len(slopes), terms.count + 1, terms.count + 1)), range(len(pairs[0]))
        if self._is_crossed:
            cells = fetch("learning/remote/derivatives.sql", context)
            sums[pairs] = [sums_of_cells(terms, cells.filter(pc.field("part") == part)) for part in parts]
        else:
            found, cells = self._stacked(fetch, "derivatives", context, parts)
            sums[pairs] = found[..., 0]
        sums[0, 0, -1, -1] = math.fsum(cells.filter(pc.field("part") == 0)["loss"].to_pylist())
        return sums

    def count_constants(self) -> Floats:
        """What the kernel of that name gives."""
        tally = self._rows.shared("learning/remote/count_constants.sql", {})
        small = tally.filter(tally["small"].is_valid())
        others = [pc.sum(tally[name]).as_py() for name in ("saturated", "factorials", "negatives")]
        sums: Floats = count_constants(np.array(small["small"]), np.array(small["weight"])) + others
        return sums

    def _about(self, centers: Floats, is_first: bool = False) -> Products:
        """The first products of all groups have the same centres, and so one statement."""
        data, terms, context = self._data, self._terms, self._context(centers)
        require_room(data, terms)
        require_room(data, terms, max(int(np.count_nonzero(data.class_counts)) - 1, 1))
        classes = data.schema.classes
        if self._is_crossed:
            context |= {"crossed": data.schema.features.category_names, "uncentered": []}
            cells = data.tallies["products"] if is_first else self._rows.fetch("learning/remote/products.sql", context)
            cells, dropped, warnings = complete_cells(data, cells.filter(cells["is_usable"]))
            parts = [cells.filter(pc.field("label") == label) for label in classes] or [cells]
            by_class = np.array([sums_of_cells(terms, part) for part in parts])
        else:
            fetch = self._rows.shared if is_first else self._rows.fetch
            found, cells = self._stacked(fetch, "stacked_products", context, classes or [0])
            by_class, dropped = found[..., 0], data.count - (sum(cells["row_count"].to_pylist()) if cells else 0)
            warnings = [gap_warning(data, dropped, self._gaps())] if dropped else []
        with np.errstate(all="ignore"):
            by_class *= data.class_weights[:, None, None]
            sums = by_class.sum(axis=0)[None, None]
        return Products(
            terms, centers, sums, dropped, warnings, by_class[:, [*range(terms.dense, terms.count), 0], 0].T
        )

    def _stacked(
        self, fetch: _Fetch, template: str, context: Mapping[str, object], parts: Sequence[object], digits: int = 1
    ) -> tuple[Floats, pa.Table]:
        """sums[part, term, term, digit], and the tally's rows of the constant term."""
        terms, step = self._terms, _SUMS_AT_ONCE // digits
        sums, entries = (
            np.zeros((len(parts), terms.count + 1, terms.count + 1, digits)),
            Entries(terms, self._data.vocabulary),
        )
        for start in range(1, terms.dense + 1, step):
            across = range(start, min(start + step, terms.dense + 1))
            own = {"across": across, "width": entries.width, "pairs": entries.pairs if start == 1 else []}
            if not (tally := fetch(f"learning/remote/{template}.sql", {**context, **own}, **entries.tables)):
                return sums, tally
            for part, matrices in zip(parts, sums, strict=True):
                entries.put(matrices, tally.filter(pc.field("part") == part), across)
        return sums, tally.filter(pc.field("entry") == 0)

    def _gaps(self) -> Floats:
        gaps: Floats = self._data.count - matrix(self._rows.shared("learning/remote/gaps.sql", {})["present"])[0]
        return gaps

    def _context(self, centers: Floats) -> dict[str, object]:
        return {"centers": dict(zip(self._names, centers.tolist(), strict=True)), "degree": self._terms.degree}


def _scale(sizes: Floats) -> Floats:
    """The powers of two that bring these below 1."""
    scales: Floats = np.ldexp(1.0, -np.frexp(sizes)[1])
    return scales
