"""A model as a row. Its column types carry what binding needs, and its values all else. See docs/model-format.md."""

import importlib
import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.plans import Shape
from dbmine.models import forms
from dbmine.models.form import Fitted, Floats, Form
from dbmine.models.schema import Schema
from dbmine.models.stored import Stored, damaged
from dbmine.tallies.features import Features

FORMAT = 1
COLUMNS = (
    *("algorithm", "format", "n_rows", "n_skipped", "statistics", "warnings", "description"),
    *("signature", "form", "parameters"),
)
# SQL makes the row of these. `levels` has the classes first, and then each categorical feature's values.
WRITTEN = Shape(
    n_rows="BIGINT",
    n_skipped="BIGINT",
    statistic_names="VARCHAR[]",
    statistic_values="DOUBLE[]",
    warnings="VARCHAR[]",
    description="VARCHAR",
    levels="VARCHAR[][]",
    form="VARCHAR",
    parameter_names="VARCHAR[]",
    parameter_values="DOUBLE[][]",
)
READ = ("format", "levels", "form", "parameter_names", "parameter_values")
_CLASS_COUNTS = "class_counts"


@dataclass(frozen=True)
class Model:
    form: Form
    class_counts: Floats  # the weight of each class in training, before class weights


@dataclass(frozen=True)
class Trained:
    fitted: Fitted
    class_counts: Floats
    n_rows: int
    n_skipped: int


def written(models: Sequence[Trained]) -> pa.Table:
    """A row of `WRITTEN` for the model of each group."""
    fits, texts = [model.fitted for model in models], pa.list_(pa.string())
    schemas = [fit.form.schema for fit in fits]
    arrays = [{**model.fitted.form.arrays(), _CLASS_COUNTS: model.class_counts} for model in models]
    figures = [[None if value is None else float(value) for value in fit.statistics.values()] for fit in fits]
    return pa.table(
        {
            "group_id": np.arange(len(models), dtype=np.int32),
            "n_rows": pa.array([model.n_rows for model in models], pa.int64()),
            "n_skipped": pa.array([model.n_skipped for model in models], pa.int64()),
            "statistic_names": pa.array([list(fit.statistics) for fit in fits], texts),
            "statistic_values": pa.array(figures, pa.list_(pa.float64()), from_pandas=True),
            "warnings": pa.array([list(fit.warnings) for fit in fits], texts),
            "description": pa.array([fit.form.description() for fit in fits], pa.string()),
            "levels": pa.array([(schema.classes, *schema.levels) for schema in schemas], pa.list_(texts)),
            "form": pa.array([fit.form.name for fit in fits], pa.string()),
            "parameter_names": pa.array([list(own) for own in arrays], texts),
            "parameter_values": _nested([list(own.values()) for own in arrays]),
        }
    )


def read(job: Job, feed: str, features: Features) -> list[Model]:
    """The models of a feed that has the columns `READ`."""
    rows = job.rows(feed)
    job.require(3 * rows.nbytes, "reading the models", "use fewer at once")
    return [_model(row, features) for batch in rows.batches() for row in batch.to_struct_array()]


def _nested(arrays: list[list[Any]]) -> pa.Array:
    """NaN is stored as NULL."""
    flat = [array.ravel() for own in arrays for array in own]
    values = pa.array(np.concatenate([np.zeros(0), *flat]), from_pandas=True)
    inner = pa.ListArray.from_arrays(np.cumsum([0, *map(len, flat)]), values)
    return pa.ListArray.from_arrays(np.cumsum([0, *map(len, arrays)]), inner)


def _model(row: pa.StructScalar, features: Features) -> Model:
    version, levels, form, names = (row[name].as_py() for name in READ[:-1])
    if version is not None and version > FORMAT:
        raise DbmineError(f"the model has format {version}, and this dbmine reads up to {FORMAT}; upgrade dbmine")
    Stored.require(version == FORMAT, f"there is no format {version}")
    Stored.require(names is not None, "it has no parameters")
    for values in levels:
        is_sound = values is not None and None not in values and len(set(values)) == len(values)
        Stored.require(is_sound, "its signature has a missing or repeated value")
    schema = Schema(features, tuple(levels[0]), tuple(map(tuple, levels[1:])))
    Stored.require(schema.classes or not features.has_classes, "its signature has no classes")
    lists = zip(names, row["parameter_values"], strict=True)
    stored = Stored({name: np.array(entry.values, np.float64) for name, entry in lists if entry.is_valid})
    model = Model(_form_named(form).load(schema, stored), stored.floats(_CLASS_COUNTS, len(schema.classes), low=0))
    Stored.require(model.class_counts.any() or not schema.classes, "no class has rows")
    return model


def _form_named(name: str | None) -> type[Form]:
    if name is None:
        raise damaged("it has no form")
    if name not in _FORM_NAMES:
        raise DbmineError(f"this dbmine knows no model of the form '{name}'; upgrade dbmine, or fit the model again")
    found: type[Form] = importlib.import_module(f"{forms.__name__}.{name}").FORM
    return found


_FORM_NAMES = [module.name for module in pkgutil.iter_modules(forms.__path__)]
