from typing import Annotated, Literal

from dbmine.core.parameters import Range
from dbmine.learning.dataset import Dataset
from dbmine.learning.learner import learner
from dbmine.models.form import Fitted


@learner(classifies=True, pushes_down=True)
def c45(
    data: Dataset,
    *,
    prune: Annotated[bool, "Whether to cut back the branches that are unlikely to hold on new rows."] = True,
    confidence: Annotated[float, Range(0, 0.5, above=True), "Of the estimated errors. Less prunes more."] = 0.25,
    min_leaf: Annotated[float, Range(0, above=True), "The rows that at least two branches of a split must get."] = 2,
    max_depth: Annotated[int | None, Range(0), "The most tests on the way to a leaf."] = None,
    purity: Annotated[float, Range(0, 1, above=True), "A node is a leaf once a class has this share of it."] = 1.0,
    method: Annotated[
        Literal["auto", "sql", "memory"],
        "`sql` grows a level at a time from tallies in SQL. `memory` is far quicker, and needs room for all rows. "
        "`auto` is `memory`, but splits nodes on disk until they fit; in a warehouse it is `sql`. "
        "All give the same tree.",
    ] = "auto",
) -> Fitted:
    """Fit a decision tree by Quinlan's C4.5, release 8, as Weka's J48 has it.

    A node takes the split with the best gain ratio among those of at least average gain, and the first column of
    equals. A category has a branch for each value: an ENUM's declared ones, or else those that occur. A number is cut
    in two at a value that occurs, and pays for the choice of that cut. A row that lacks the value is shared out among
    the branches, in fitting and in scoring. Pruning goes by estimated errors, and may raise a node's largest branch.

    J48 never cuts between numbers less than 0.00001 apart. Here that holds unless a quarter of a column's values are so
    close to another, so that tiny values still split. Unlike in J48, a `min_leaf` above 25 holds for numbers too.

    Returns:
        A [model](../models.md). `description` has the tree's first 10,000 lines; a leaf shows its class, its rows,
        and how many of them are wrong, with any class weights. `statistics` has `leaves`, `size` (all nodes) and
        `depth`.

    Example:
        FROM dbmine.c45('customers', 'churned', exclude := ['customer_id'], min_leaf := 20)
    """
    from dbmine.families.learners.trees.fitting import fit_c45

    return fit_c45(data, confidence if prune else None, min_leaf, max_depth, purity, method)
