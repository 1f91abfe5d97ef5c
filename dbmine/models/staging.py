"""The models of a warehouse's groups as SQL, over the features that a statement has prepared for them."""

from collections.abc import Sequence

import pyarrow as pa

from dbmine.models.schema import Schema
from dbmine.models.spelling import Spelling


class Staged(Spelling):
    """Reads the features as __dbmine_x0... and __dbmine_c0..., and gives a class as its place in `common`."""

    def __init__(self, schema: Schema, dialect: str, common: Schema) -> None:
        super().__init__(schema, dialect)
        self._places = {label: str(place) for place, label in enumerate(common.classes)}

    def double(self, place: int) -> str:
        return f"__dbmine_x{place}"

    def category(self, place: int) -> str:
        return f"__dbmine_c{place}"

    def label(self, text: str) -> str:
        return self._places[text]


def model_table(fitted: pa.Table, groups: int) -> dict[str, pa.Table]:
    """What gives a row its group's `__dbmine_model`. `fitted` has a row for each model, with so many keys first."""
    keys = {f"__dbmine_key_{place + 1}": fitted.column(place) for place in range(groups)}
    return {"__dbmine_models": pa.table(keys | {"__dbmine_model": pa.arange(0, len(fitted))})} if groups else {}


def by_model(outputs: Sequence[str], is_grouped: bool, first: int = 0) -> str:
    """Each row's own, found by halving. A row without a model gets NULL."""
    if len(outputs) == 1:
        return f"CASE WHEN __dbmine_model = {first} THEN {outputs[0]} END" if is_grouped else outputs[0]
    half = len(outputs) // 2
    low, high = by_model(outputs[:half], True, first), by_model(outputs[half:], True, first + half)
    return f"CASE WHEN __dbmine_model < {first + half} THEN {low} ELSE {high} END"
