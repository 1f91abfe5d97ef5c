"""A model's prediction and score as expressions of plain SQL."""

from dbmine.models.form import Form
from dbmine.models.schema import Schema
from dbmine.models.scoring import TIE_STEPS, Decision
from dbmine.models.spelling import Spelling

_LEAST_SCORE = -1e290  # which can still be multiplied by TIE_STEPS


def expressions(form: Form, dialect: str, decision: Decision, common: Schema) -> dict[str, str]:
    """`expression`, and `score` if a class is positive. The decision is about the classes of `common`."""
    sql = Spelling(form.schema, dialect)
    return {name: guarded(sql, form, own) for name, own in _unguarded(sql, form, decision, common).items()}


def guarded(sql: Spelling, form: Form, expression: str) -> str:
    """NULL for a row that gives the form nothing to go by."""
    if not form.needs_a_number:
        return expression
    numbers = ", ".join(map(sql.finite, range(len(form.schema.features.numbers))))
    return f"CASE WHEN coalesce({numbers}) IS NOT NULL THEN {expression} END"


def decided(sql: Spelling, scores: dict[str, str], positive: str | None, score: str | None, decision: Decision) -> str:
    """One of the classes, which are the keys of `scores`. `score` is the probability of the `positive` one."""
    others = {label: own for label, own in scores.items() if label != positive}
    if decision.threshold is None or not others:
        return _most_probable(sql, scores)
    test = f"{score} >= {sql.constant(decision.least_score)}"
    return f"CASE WHEN {test} THEN {positive} ELSE {_most_probable(sql, others)} END"


def _unguarded(sql: Spelling, form: Form, decision: Decision, common: Schema) -> dict[str, str]:
    target = form.schema.features.target
    if not common.classes:
        (value,) = form.expressions(sql)
        return {"expression": sql.construct("instant", value, target.type) if target.is_temporal else value}
    if verdict := form.verdict(sql):
        return _from_verdict(sql, form, verdict, decision, common)
    scores = dict(zip(map(sql.label, form.schema.classes), form.expressions(sql), strict=True))
    if decision.positive is None:
        return {"expression": _most_probable(sql, scores)}
    positive = sql.label(common.classes[decision.positive])
    others = {label: score for label, score in scores.items() if label != positive}
    score = scores.get(positive, sql.constant(0))
    if form.gives_logits and positive in scores:
        score = f"1 / (1 + {sql.total([sql.exp(f'{other} - {score}') for other in others.values()])})"
    return {"expression": decided(sql, scores, positive, score, decision), "score": score}


def _from_verdict(sql: Spelling, form: Form, verdict: str, decision: Decision, common: Schema) -> dict[str, str]:
    if decision.positive is None:
        return {"expression": verdict}
    positive = sql.label(common.classes[decision.positive])
    score = f"CAST({verdict} = {positive} AS INTEGER) * {sql.constant(1)}"
    is_always = decision.threshold == 0
    return {"expression": f"CASE WHEN {score} >= 0 THEN {positive} END" if is_always else verdict, "score": score}


def _most_probable(sql: Spelling, scores: dict[str, str]) -> str:
    """Each class's score stands once, as it may be long."""
    first, *rest = scores
    if not rest:
        return first
    if len(rest) == 1:
        lead = f"{scores[rest[0]]} - {scores[first]}"
        return f"CASE WHEN {lead} > {sql.constant(1 / TIE_STEPS)} THEN {rest[0]} ELSE {first} END"

    # Arrays compare by their first item, and then by the second, which favours the earlier class.
    def ranked(place: int, score: str) -> str:
        steps = f"greatest({score}, {sql.constant(_LEAST_SCORE)}) * {sql.constant(TIE_STEPS)}"
        return sql.construct("array", [sql.construct("rounded", steps), sql.constant(-place)])

    pairs = ", ".join(ranked(place, score) for place, score in enumerate(scores.values(), 1))
    place = sql.construct("item", f"greatest({pairs})", 2)
    return sql.construct("item", sql.construct("array", list(scores)), f"CAST(-{place} AS INTEGER)")
