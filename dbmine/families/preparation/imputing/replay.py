"""Takes the rows that stream past through the models, in the order in which those were fitted."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from dbmine.families.preparation.imputing.equation import Equation
from dbmine.families.preparation.imputing.sheets import Margins
from dbmine.learning.vocabulary import Vocabulary
from dbmine.models.form import Codes
from dbmine.models.lookup import Lookup, matrices
from dbmine.models.scoring import Scorer

Step = tuple[Equation, Scorer, Codes]  # with the place of each group's form in the scorer, or -1


class Replay:
    def __init__(self, vocabulary: Vocabulary, margins: Margins, steps: Sequence[Step]) -> None:
        self._margins, self._steps, self._starts = margins, steps, vocabulary.starts[:-1, None]
        self._lookups = [*map(Lookup, vocabulary.levels)]
        self._texts = pa.array([text for texts in vocabulary.levels for text in texts], pa.string())

    def __call__(self, chunk: pa.StructArray) -> pa.StructArray:
        """From the numbers, the categories and the group, to a list of guesses for either kind. NULL is no guess."""
        *columns, cohorts = chunk.flatten()
        groups, width = cohorts.to_numpy(), len(self._margins.means)
        numbers, codes = matrices(columns, width, self._lookups)
        lacks_code = codes < 0
        for lacks, values in zip(lacks_code, columns[width:], strict=True):
            if np.count_nonzero(lacks) > values.null_count:  # a level that is new is no gap
                lacks[:] = values.is_null().to_numpy(zero_copy_only=False)
        cells = self._margins.first_guesses(numbers, codes, lacks_code, groups)
        is_open = np.ones_like(cells.gaps)
        for equation, scorer, places in self._steps:
            rows = np.flatnonzero(cells.gaps[equation.place])
            rows = rows[places.take(groups[rows]) >= 0]
            equation.guess(scorer, cells, rows, groups[rows], places.take(groups[rows]))
            is_open[equation.place, rows] = False
        guesses = {
            "numbers": pa.array(cells.numbers.T.ravel(), mask=is_open[:width].T.ravel()),
            "texts": self._texts.take(pa.array((cells.codes + self._starts).T.ravel(), mask=is_open[width:].T.ravel())),
        }
        starts = np.arange(len(chunk) + 1, dtype=np.int32)
        lists = [pa.ListArray.from_arrays(starts * (len(flat) // len(chunk)), flat) for flat in guesses.values()]
        return pa.StructArray.from_arrays(lists, list(guesses))
