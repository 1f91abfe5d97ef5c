"""Asks DuckDB's binder for the columns of a relation."""


def row_type_sql(relation: str) -> str:
    """An expression that the binder folds to text like `STRUCT(a INTEGER)`, reading no rows."""
    return f"typeof((SELECT __dbmine_row FROM {relation} AS __dbmine_row))"
