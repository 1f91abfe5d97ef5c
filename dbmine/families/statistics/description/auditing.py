"""Gathers the findings of SQL and of Python, and puts them in order."""

import typing
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from dbmine.core.jobs import Job
from dbmine.core.plans import Shape
from dbmine.core.records import fed_records, table_of
from dbmine.families.statistics.description.cells import Cells
from dbmine.families.statistics.description.findings import Facts, Finding, FindingName, Rules
from dbmine.families.statistics.description.number_checks import DISGUISES, REPEATS, check_numbers
from dbmine.families.statistics.description.redundancy import redundant_columns
from dbmine.families.statistics.description.summary import per_number, text_summaries

_DETAILS = {"not_unique": REPEATS, "disguised_missing": DISGUISES, "duplicate_rows": "rows occur more than once"}
_ORDER = typing.get_args(FindingName)


def audit_columns(job: Job, cells: Sequence[Cells], rules: Rules, shape: Shape) -> pa.Table:
    by_name = {one.name: one for one in cells}
    facts = dict.fromkeys(cells, Facts())
    findings: dict[Cells | None, list[Finding]] = defaultdict(list)
    checked = per_number(job, cells, lambda one, distribution: check_numbers(one, distribution, rules))
    for one, (known, found) in checked.items():
        facts[one], findings[one] = known, found
    for one, text in text_summaries(job, cells).items():
        facts[one] = Facts(text["count"], text["distinct_count"], text["mode_count"], text["mode"], facts[one].median)
    for record in fed_records(job, "text_findings"):
        findings[by_name.get(record["name"])].append(_of_text(record))
    for one in cells:
        if one.column in rules.not_null and (missing := job.rows("numbers").count - facts[one].count):
            findings[one].append(Finding("null", missing, "values are missing"))
    duplicate_rows = sum(finding.count for finding in findings[None])
    for one, finding in redundant_columns(job, facts, duplicate_rows, rules.min_correlation).items():
        findings[one].append(finding)
    records = [
        _record(owner, finding)
        for owner in (*cells, None)
        for finding in sorted(findings[owner], key=lambda finding: _ORDER.index(finding.finding))
    ]
    return table_of(records, shape)


def _of_text(record: dict[str, Any]) -> Finding:
    detail = _DETAILS.get(record["finding"]) or f"'{record['examples'][0]}' may mean '{record['meant']}'"
    return Finding(record["finding"], record["count"], detail, record["examples"])


def _record(owner: Cells | None, finding: Finding) -> dict[str, object]:
    column = {"column_name": owner.column.name, "column_type": owner.column.type} if owner else {}
    return vars(finding) | column | {"kind": "text" if finding.is_spelled else "numeric"}
