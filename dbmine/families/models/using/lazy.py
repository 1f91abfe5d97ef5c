"""Scores rows in a warehouse. The models are read here, and go there as SQL."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.plans import Lazy, Select, Shape
from dbmine.core.records import table_of
from dbmine.core.tables import Column, Kind, Table
from dbmine.families.models.using.expression import decided, guarded
from dbmine.models.form import Form
from dbmine.models.format import Model
from dbmine.models.schema import Schema
from dbmine.models.scoring import Decision, common_schema
from dbmine.models.signature import Signature
from dbmine.models.spelling import Spelling
from dbmine.models.staging import Staged, by_model, model_table
from dbmine.transforms.transform import common_type

# `kind` says what the `outputs` are: a 'value', a 'verdict', or for each class 'logits' or 'probabilities'.
SPELT = Shape(kind="VARCHAR", outputs="VARCHAR[]", classes="VARCHAR[]", positive="INTEGER", decided="VARCHAR")
_IMPOSSIBLE = -1e305  # below any logit of a model's own


def lazy_scores(
    signature: Signature,
    source: Table,
    positive: str | None,
    threshold: float | None,
    added: Mapping[str, str],
) -> Lazy:
    """`added` has the name of each result column."""
    features, groups = signature.features, signature.groups
    numbers, categories, keys = (
        [_readable(source, column) for column in columns] for columns in (features.numbers, features.categories, groups)
    )

    def spelt(models: list[Model]) -> list[pa.Table]:
        schema = common_schema([model.form.schema for model in models])
        decision = Decision.of(models, schema, positive, threshold)
        shares = {str(place): f"__dbmine_p{place}" for place in range(len(schema.classes))}
        place = None if decision.positive is None else str(decision.positive)
        choice = shares and decided(Spelling(schema, source.dialect), shares, place, shares.get(place or ""), decision)
        shared = {"classes": schema.classes, "positive": decision.positive, "decided": choice or None}
        return [table_of([_outputs(model.form, source.dialect, schema) | shared], SPELT) for model in models]

    def select(rows: pa.Table) -> Select:
        if not len(rows):
            raise signature.miscounted(0)
        fitted = rows.select(range(len(groups), rows.num_columns))
        (first,) = fitted.slice(0, 1).to_pylist()
        if len(fitted["kind"].unique()) > 1:
            raise DbmineError("the groups have models of different forms; score with one kind at a time")
        outputs = [by_model(own, bool(groups)) for own in zip(*fitted["outputs"].to_pylist(), strict=True)]
        native = {f"__dbmine_output_{place}": sql for place, sql in enumerate(outputs)}
        context = first | {
            "source": source,
            "target": features.target,
            "numbers": numbers,
            "categories": categories,
            "keys": keys,
            "key_types": list(map(common_type, keys, groups)),
            "is_always_positive": threshold == 0,
            "added": added,
        }
        tables = model_table(rows, len(groups))
        types = source.types
        if features.has_classes:
            target = features.target.type
            types |= {added["prediction"]: target, added["probabilities"]: f"MAP({target}, DOUBLE)"}
        return Select("models/lazy.sql", context, tables, native | {"__dbmine_decided": first["decided"]}, types)

    return Lazy(signature.run_together(spelt, SPELT), select, groups)


def _outputs(form: Form, dialect: str, common: Schema) -> dict[str, Any]:
    sql = Staged(form.schema, dialect, common)
    if not common.classes:
        kind, outputs = "value", form.expressions(sql)
    elif verdict := form.verdict(sql):
        kind, outputs = "verdict", [verdict]
    else:
        kind, absent = ("logits", _IMPOSSIBLE) if form.gives_logits else ("probabilities", 0)
        own = dict(zip(form.schema.classes, form.expressions(sql), strict=True))
        outputs = [own.get(label, sql.constant(absent)) for label in common.classes]
    return {"kind": kind, "outputs": [guarded(sql, form, output) for output in outputs]}


def _readable(source: Table, trained: Column) -> Column:
    """The source's column, if the warehouse compares its values with the model's as DuckDB would."""
    found = source.column(trained.name)
    if _family(found) != _family(trained):
        raise DbmineError(
            f'column "{found.name}" is {found.type} in {source.label}, but {trained.type} in the model; '
            "in a warehouse, cast it first with Warehouse.sql"
        )
    return found


def _family(column: Column) -> tuple[Kind, bool, bool]:
    return column.kind, column.type == "BOOLEAN", column.is_temporal and "ZONE" in column.type
