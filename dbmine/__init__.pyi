# Written by `python -m dbmine.reference` from the declarations in dbmine/families/.
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Literal, overload

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from dbmine import plot as plot
from dbmine.api import SourceLike
from dbmine.api import connect as connect
from dbmine.api import generated_sql as generated_sql
from dbmine.core.errors import DbmineError as DbmineError
from dbmine.engine.registration import register as register
from dbmine.reporting.api import report as report
from dbmine.warehouse.tables import Warehouse as Warehouse
from dbmine.warehouse.tables import WarehouseTable as WarehouseTable

def agglomerative(
    source: SourceLike,
    k: int | None = None,
    *,
    linkage: Literal['average', 'single', 'complete', 'ward'] = 'average',
    height: float | None = None,
    output: Literal['rows', 'centers', 'model', 'tree'] = 'rows',
    id: str | None = None,
    metric: Literal['euclidean', 'manhattan', 'chebyshev', 'minkowski', 'cosine', 'tanimoto', 'matching', 'jaccard', 'mixed'] | None = None,
    p: float | None = None,
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    categorical: Iterable[str] | None = None,
    ordinal: Iterable[str] | None = None,
    asymmetric_binary: Iterable[str] | None = None,
    ratio: Iterable[str] | None = None,
    column_weights: Mapping[str, float] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Hierarchical clusters, by merging the nearest two again and again.

    Merging stops at `k` clusters, or after the last merge at `height` or below. Of equally near pairs, the one that the
    search meets first is merged, which depends on the order of the rows alone. Time is at most quadratic in the rows.
    `average` and `complete` hold all pairs, in 8 bytes times the square of the rows; `single` and `ward` hold none.
    `ward` takes the numbers alone, with Euclid's distance.

    Two rows that share no column count as far apart as the furthest pair. `single` and `ward` join such clusters last,
    at an infinite height. A model keeps all rows, with their clusters' means and modes in the gaps, and gives a new one
    the cluster of the nearest. So `predict` may move a row with gaps that equals another cluster's in all that it has.

    A source with the columns `a`, `b` and `distance` is taken for the result of `distances`, unless `columns` is given.
    It must have each pair, once or both ways.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        k: How many clusters. Give this or `height`, but for the tree.
        linkage: How far apart two clusters are: the mean, least or greatest distance between their
            rows, or the root of twice the squared error that their merge adds.
        height: Cuts the tree just above this distance. Numbers are then unscaled by default.
        output: `rows` adds `cluster` to the source, `centers` sums each cluster up, and `model` is for
            `predict`. `tree` is the whole hierarchy.
        id: A column that is no feature, and names the leaves of the tree.
        metric: The distance. By default `euclidean` if all columns are numbers, and else `mixed`.
        p: The power of `minkowski`.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        categorical: Numeric columns to treat as categories.
        ordinal: ENUMs or numbers of which only the order counts.
        asymmetric_binary: For `mixed`: flags in which a shared false or 0 is no likeness.
        ratio: Numbers above 0 that are compared by their logarithms.
        column_weights: Others than 1, as in `{age: 2}`.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        prefix: Goes before the names of the added columns.

    Returns:
        The source and `cluster`; for distances, `id` and `cluster`, by id. `tree` has a row for each merge, from the
        lowest up, numbered as in scipy's linkage matrix: `node`, `left_node`, `right_node`, `height` and `count`. Where
        a side is a leaf, `left_id` or `right_id` has its `id`, or else its position in the source, from 0.

    Example:
        FROM dbmine.agglomerative('customers', 4, exclude := ['customer_id'])
    """

def birch(
    source: SourceLike,
    k: int | None = None,
    *,
    threshold: float | None = None,
    branching: int = 50,
    max_subclusters: int | None = None,
    order_by: Iterable[str] | None = None,
    output: Literal['rows', 'centers', 'model', 'tree'] = 'rows',
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Cluster any number of rows in two passes, through a small tree that sums them up (BIRCH).

    Each row descends to the nearest subcluster, the first of equals, and joins it if their radius (the root of the
    mean squared distance to the centroid) stays within `threshold`. When the tree outgrows `max_subclusters`, it is
    rebuilt with a larger threshold. Ward's method then joins the subclusters, weighted by their rows, into `k`
    clusters, and each row gets the cluster of the nearest subcluster. The result depends on the order of the rows.

    Without `k`, the subclusters are the clusters if you give `threshold`. If you give neither, `k` is the number from
    2 to 30 after which the height of Ward's merges rises by the greatest factor.

    Time is linear in the rows, and at worst quadratic in the subclusters. The rows need not fit in memory.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        k: How many clusters.
        threshold: The greatest radius of a subcluster. By default it starts at 0. Giving it leaves the
            numbers unscaled.
        branching: The most entries of a node.
        max_subclusters: The size of the tree. By default 1,000 or ten times `k`, or with `threshold` as
            many as memory holds.
        order_by: Takes the rows in the ascending order of these columns, with NULL last, and else in
            the source's. They are no features unless `columns` names them.
        output: `rows` adds `cluster` to the source, `centers` sums each cluster up, and `model` is for
            `predict`. `tree` is the whole hierarchy.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        prefix: Goes before the names of the added columns.

    Returns:
        The source with `cluster`, or what `output` says. `tree` has a row for each clustering feature, level by
        level: `node`, `parent`, `depth`, `count`, `radius`, a subcluster's `cluster`, and the centroid in the data's
        units. A model's `statistics` has `subclusters`, `rebuilds` and the last `threshold`.

    Example:
        FROM dbmine.birch('customers', 3, order_by := ['customer_id'])
    """

def chameleon(
    source: SourceLike,
    k: int,
    *,
    neighbors: int | None = None,
    alpha: float = 2.0,
    piece_size: int | None = None,
    seed: int = 0,
    output: Literal['rows', 'centers', 'model'] = 'rows',
    metric: Literal['euclidean', 'manhattan', 'chebyshev', 'minkowski', 'cosine', 'tanimoto', 'matching', 'jaccard', 'mixed'] | None = None,
    p: float | None = None,
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    categorical: Iterable[str] | None = None,
    ordinal: Iterable[str] | None = None,
    asymmetric_binary: Iterable[str] | None = None,
    ratio: Iterable[str] | None = None,
    column_weights: Mapping[str, float] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Clusters of any shape and density, from a graph of nearest neighbours (Chameleon).

    The graph is bisected at its lightest cuts until the pieces are small. Then the pair with the greatest relative
    interconnectivity times relative closeness to the power `alpha` is merged, for as long as that leaves `k` proper
    clusters. A stray one is not proper: it touches others, is sparser than the average row, and has under a fifth of
    the rows over `k`. It joins the cluster that it is bound to most, so no row is noise. If the graph falls into more
    than `k` parts, they are joined by single linkage of their densest rows.

    Equal rows are one vertex, and ties go by their values, so the order of the rows does not matter. Beyond the search
    for neighbours, time and memory are about linear in the rows. A model gives a row the cluster of the nearest.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        k: How many clusters.
        neighbors: How many nearest rows each is bound to. By default 20, or fewer in a small table.
        alpha: Above 1, closeness counts for more than interconnectivity.
        piece_size: The most rows of a piece: by default 0.5% of all, and at most a quarter over k.
        seed: The same seed gives the same result.
        output: `rows` adds `cluster` to the source, `centers` sums each cluster up, and `model` is for
            `predict`.
        metric: The distance. By default `euclidean` if all columns are numbers, and else `mixed`.
        p: The power of `minkowski`.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        categorical: Numeric columns to treat as categories.
        ordinal: ENUMs or numbers of which only the order counts.
        asymmetric_binary: For `mixed`: flags in which a shared false or 0 is no likeness.
        ratio: Numbers above 0 that are compared by their logarithms.
        column_weights: Others than 1, as in `{age: 2}`.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        prefix: Goes before the names of the added columns.

    Returns:
        The source and `cluster`.

    Example:
        FROM dbmine.chameleon('customers', 4, exclude := ['customer_id'])
    """

def choose_k(
    source: SourceLike,
    max_k: int = 10,
    *,
    min_k: int = 1,
    algorithm: Literal['kmeans', 'kmodes', 'kprototypes'] = 'kmeans',
    truth: str | None = None,
    silhouette_sample: int | None = None,
    restarts: int = 10,
    gamma: float | None = None,
    categorical: Iterable[str] | None = None,
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    seed: int = 0,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Cluster the rows with each k, and measure how well it suits them.

    Each clustering is the one that the algorithm gives with the same options. The measures are those of
    `cluster_quality`, in the algorithm's own distance. The best k has the highest silhouette, and is the least of
    equals. A silhouette below about 0.25 says that the rows form no real clusters. k stops at the number of distinct
    points.

    A silhouette compares all pairs of rows, so from about 50,000 rows on, give `silhouette_sample`.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        max_k: The most clusters to try.
        min_k: The fewest.
        algorithm: The clusterer.
        truth: A column of known classes, for `adjusted_rand`. It is no feature.
        silhouette_sample: Takes the silhouettes among this many random rows.
        restarts: How many random starts are tried. The closest fit is kept.
        gamma: What an unlike category adds to the squared distance. By default half the mean standard
            deviation, as scaled.
        categorical: Numeric columns to treat as categories.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        seed: The same seed gives the same result.

    Returns:
        A row for each `k`, ascending, with `n`, `sse`, `silhouette` (NULL for one cluster), `category_utility`,
        `adjusted_rand` and `is_best`.

    Example:
        FROM dbmine.choose_k('customers', max_k := 5, exclude := ['customer_id'])
    """

def cluster_quality(
    source: SourceLike,
    cluster: str,
    truth: str | None = None,
    *,
    silhouette: bool = True,
    silhouette_sample: int | None = None,
    seed: int = 0,
    acuity: float | None = None,
    metric: Literal['euclidean', 'manhattan', 'chebyshev', 'minkowski', 'cosine', 'tanimoto', 'matching', 'jaccard', 'mixed'] | None = None,
    p: float | None = None,
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    categorical: Iterable[str] | None = None,
    ordinal: Iterable[str] | None = None,
    asymmetric_binary: Iterable[str] | None = None,
    ratio: Iterable[str] | None = None,
    column_weights: Mapping[str, float] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Measure how good a clustering is.

    `sse` sums the squared distances from the rows to their clusters' means and modes. A distance over gaps is
    scaled up to all columns, so with gaps this is above the `sse` of a `kmeans` model. `silhouette` is the mean of
    (b - a) / max(a, b), where a is a row's mean distance to the rest of its cluster and b that to the nearest other
    cluster; a row that is alone counts 0, and a single cluster gives NULL. Give the columns, `metric` and `scale` that
    the clusterer had: `metric := 'euclidean'` takes the numbers alone, as `kmeans` does.

    `category_utility` is Fisher's, with CLASSIT's term for numbers, which count in standard deviations unless
    `scale := 'none'`. `adjusted_rand` is 1 if the clusters are the classes of `truth`, and about 0 by chance; it leaves
    out rows without a class, and needs no other column.

    The measures use `n` rows. Noise (the label -1) counts only for the scale, and in `n_noise`; `n_skipped` rows have
    no label or no value. `truth` and the columns that clusterers add are no features.

    The silhouette is exact. Its time grows with the square of the rows, and its memory only with their number. Where
    it would take over an hour, it is refused unless `silhouette_sample` is given.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        cluster: The column of cluster labels, of any type.
        truth: A column of known classes, for `adjusted_rand`.
        silhouette: False skips the silhouette, which alone compares all pairs of rows.
        silhouette_sample: Takes the silhouette among this many random rows.
        seed: The same seed gives the same result.
        acuity: The least standard deviation in `category_utility`. By default a tenth of the column's.
        metric: The distance. By default `euclidean` if all columns are numbers, and else `mixed`.
        p: The power of `minkowski`.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        categorical: Numeric columns to treat as categories.
        ordinal: ENUMs or numbers of which only the order counts.
        asymmetric_binary: For `mixed`: flags in which a shared false or 0 is no likeness.
        ratio: Numbers above 0 that are compared by their logarithms.
        column_weights: Others than 1, as in `{age: 2}`.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.

    Returns:
        `n`, `clusters`, `sse`, `silhouette`, `category_utility`, `adjusted_rand`, `n_noise`, `n_skipped`: one row, or
        none for an empty source.

    Example:
        FROM dbmine.cluster_quality('customers', 'plan', truth := 'region', exclude := ['customer_id'])
    """

def cobweb(
    source: SourceLike,
    *,
    depth: int = 1,
    acuity: float | None = None,
    cutoff: float = 0.0,
    order_by: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    output: Literal['rows', 'centers', 'model', 'tree'] = 'rows',
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Grow a tree of concepts from categories and numbers, row by row, and find the number of clusters (COBWEB).

    At each node a row joins the best child, founds a new one, merges the two best, or splits the best into its
    children: whichever gives the highest category utility, and of equals the first in that order. Numbers count as in
    CLASSIT, by 1 over their standard deviation. A column is judged on the rows that have it. The result depends on
    the order of the rows, and is poorest if like rows come together.

    `cluster` is the concept at `depth` to which the finished tree sorts the row, as `predict` does: at each level the
    child whose values the row fits best, whatever its size. That fit also decides between equally good hosts. So equal
    rows share a cluster, and its size may differ from the `count` of rows that formed the concept.

    A row costs columns x children x the tree's height. The tree may have two concepts for each row, and must fit in
    memory.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        depth: The level of the tree whose concepts are the clusters.
        acuity: The least standard deviation of a scaled number in a concept. By default a quarter of
            its column's.
        cutoff: A leaf takes a row in unless the category utility of keeping them apart is above this.
        order_by: Takes the rows in the ascending order of these columns, with NULL last, and else in
            the source's. They are no features unless `columns` names them.
        categorical: Numeric columns to treat as categories.
        output: `rows` adds `cluster` to the source, `centers` sums each cluster up, and `model` is for
            `predict`. `tree` is the whole hierarchy.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        prefix: Goes before the names of the added columns.

    Returns:
        Every row of the source, in order, with `cluster`, or what `output` says. `tree` has a row for each concept,
        level by level: `node`, `parent`, `depth`, `count`, the `cluster` that it lies in, and a `description` of what
        sets it apart from its parent. A model's `statistics` has the whole tree's `concepts` and `height`.

    Example:
        FROM dbmine.cobweb('customers', order_by := ['customer_id'])
    """

def dbscan(
    source: SourceLike,
    eps: float | None = None,
    min_points: int = 5,
    *,
    output: Literal['rows', 'centers', 'model'] = 'rows',
    metric: Literal['euclidean', 'manhattan', 'chebyshev', 'minkowski', 'cosine', 'tanimoto', 'matching', 'jaccard', 'mixed'] | None = None,
    p: float | None = None,
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    categorical: Iterable[str] | None = None,
    ordinal: Iterable[str] | None = None,
    asymmetric_binary: Iterable[str] | None = None,
    ratio: Iterable[str] | None = None,
    column_weights: Mapping[str, float] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Find dense clusters of any shape, and the noise between them: DBSCAN.

    Core rows within `eps` of each other share a cluster. Any other row joins the cluster of the nearest core
    row within `eps`, or is noise. Of equally near core rows, the one with the lesser values wins, so the
    order of the rows decides only how the clusters are numbered.

    With `eps`, numbers keep their units unless `scale` is given. Without it they become z-scores, and `eps` is
    the knee of the sorted distances that the rows would need to be core rows. A model has it in `statistics`,
    and keeps the core rows: `predict` treats a new row like one that is not among them.

    Memory grows as n. The time grows as n log n with few columns, and up to n² with many.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        eps: Rows at most this far apart are neighbours. By default it is chosen from the data.
        min_points: How many neighbours make a core row, which counts as one of its own.
        output: `rows` adds `cluster` to the source, `centers` sums each cluster up, and `model` is for
            `predict`.
        metric: The distance. By default `euclidean` if all columns are numbers, and else `mixed`.
        p: The power of `minkowski`.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        categorical: Numeric columns to treat as categories.
        ordinal: ENUMs or numbers of which only the order counts.
        asymmetric_binary: For `mixed`: flags in which a shared false or 0 is no likeness.
        ratio: Numbers above 0 that are compared by their logarithms.
        column_weights: Others than 1, as in `{age: 2}`.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        prefix: Goes before the names of the added columns.

    Returns:
        The source with `cluster`, which is -1 for noise, and `is_core`.

    Example:
        FROM dbmine.dbscan('customers', 2.5, columns := ['months', 'spend'])
    """

def divisive(
    source: SourceLike,
    k: int | None = None,
    *,
    height: float | None = None,
    output: Literal['rows', 'centers', 'model', 'tree'] = 'rows',
    id: str | None = None,
    metric: Literal['euclidean', 'manhattan', 'chebyshev', 'minkowski', 'cosine', 'tanimoto', 'matching', 'jaccard', 'mixed'] | None = None,
    p: float | None = None,
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    categorical: Iterable[str] | None = None,
    ordinal: Iterable[str] | None = None,
    asymmetric_binary: Iterable[str] | None = None,
    ratio: Iterable[str] | None = None,
    column_weights: Mapping[str, float] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Hierarchical clusters, by splitting the widest again and again (DIANA).

    The row that is furthest from the others on average starts a splinter group. Rows follow, the keenest first, while
    one is nearer on average to that group than to the rest. Splitting stops at `k` clusters, or when no diameter is
    above `height`. Ties go to the earliest row. All pairs are held, in 8 bytes times the square of the rows. Time is
    quadratic too, and cubic at worst, if each split takes off a single row.

    Gaps, models and a source of distances are treated as in `agglomerative`.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        k: How many clusters. Give this or `height`, but for the tree.
        height: Cuts the tree just above this distance. Numbers are then unscaled by default.
        output: `rows` adds `cluster` to the source, `centers` sums each cluster up, and `model` is for
            `predict`. `tree` is the whole hierarchy.
        id: A column that is no feature, and names the leaves of the tree.
        metric: The distance. By default `euclidean` if all columns are numbers, and else `mixed`.
        p: The power of `minkowski`.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        categorical: Numeric columns to treat as categories.
        ordinal: ENUMs or numbers of which only the order counts.
        asymmetric_binary: For `mixed`: flags in which a shared false or 0 is no likeness.
        ratio: Numbers above 0 that are compared by their logarithms.
        column_weights: Others than 1, as in `{age: 2}`.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        prefix: Goes before the names of the added columns.

    Returns:
        As `agglomerative`. In the tree, a node's `height` is its diameter.

    Example:
        FROM dbmine.divisive('customers', 4, exclude := ['customer_id'])
    """

def gaussian_mixture(
    source: SourceLike,
    k: int,
    *,
    covariance: Literal['full', 'diagonal', 'spherical', 'tied'] = 'full',
    init: object = 'kmeans',
    restarts: int = 1,
    max_iterations: int = 300,
    tolerance: float = 0.0001,
    regularization: float = 1e-06,
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    output: Literal['rows', 'centers', 'model'] = 'rows',
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    seed: int = 0,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Fit k Gaussians by expectation maximisation, and give each row the most probable one.

    The first Gaussians are those of the clusters of k-means, or of the rows nearest to each given centre. A row with
    gaps counts by the density of the values that it has, which makes the fit that of maximum likelihood where values
    are missing at random. Of equally probable clusters the one that was seeded first wins. A constant column is left
    out. `regularization` keeps the likelihood finite where a cluster collapses onto duplicates or collinear columns,
    and a model warns of that. Only the start and `spherical` depend on `scale`.

    A round costs rows x k x columns, and for `full` and `tied` times the columns again. The rows need not fit in
    memory.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        k: How many clusters.
        covariance: Each cluster has its own matrix, its own variances, or one variance; or all share
            one matrix.
        init: The start: the clusters of `kmeans`. Or k centres in the data's units, each a list in the
            columns' order or a struct by their names; then cluster i starts from centre i.
        restarts: How many starts are tried. The most likely fit is kept.
        max_iterations: The most rounds of a run.
        tolerance: Stops once a round changes the log-likelihood by less than this for each row.
        regularization: Adds this share of a column's variance to its variance in each cluster.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        output: `rows` adds `cluster` to the source, `centers` sums each cluster up, and `model` is for
            `predict`.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        seed: The same seed gives the same result.
        prefix: Goes before the names of the added columns.

    Returns:
        Every row of the source, in order, with `cluster` and its `probability`. `centers` has the Gaussians' means.
        With a model, `predict` gives the `probabilities` of all clusters. Its `statistics` has `log_likelihood` in the
        data's units, `aic`, `bic`, the number of free `parameters`, and `iterations`.

    Example:
        FROM dbmine.gaussian_mixture('customers', 3, exclude := ['customer_id', 'complaints'])
    """

def grid_clusters(
    source: SourceLike,
    *,
    bins: int = 10,
    density: float | None = None,
    min_dimensions: int | None = None,
    max_dimensions: int | None = None,
    max_cells: int = 100000,
    output: Literal['rows', 'centers', 'model', 'subspaces'] = 'rows',
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Find the dense regions of a grid, in whichever sets of columns they show (CLIQUE).

    Dense cells are found level by level, as Apriori finds itemsets, and no subspace is pruned. Those of one subspace
    that share a face make a cluster, which is described by a minimal cover of maximal boxes. A row lies in no cell of
    a column that it lacks. A constant column is left out, and one of few whole numbers has an interval for each.

    A row may lie in many clusters, such as the projections of one. They are ranked by count x ln(lift), where `lift`
    is the count over that of an even spread; of equals, that with fewer columns comes first. Going down the ranks, a
    cluster takes its rows that are still free, if those are at least half of its rows and its lift is above 1. These
    are numbered first, and the others after them.

    Time is linear in the rows, and doubles with each dimension of the densest cluster. The grid takes `bins` bits for
    each value.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        bins: How many intervals of equal width each column has.
        density: The least share of all rows in a dense cell. By default 2 / `bins`², and at least 5
            rows.
        min_dimensions: The fewest columns of a cluster. By default 2, if there are two.
        max_dimensions: The most columns of a cluster.
        max_cells: Refuses as soon as more cells than this are dense.
        output: `rows` adds to the source, `centers` sums each `cluster` up, `model` is for `predict`,
            and `subspaces` lists all clusters.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        prefix: Goes before the names of the added columns.

    Returns:
        Every row of the source, in order, with the `cluster` that took it, or -1, and the list of all `clusters` that
        it lies in. `subspaces` has a row for each of those: `cluster`, its columns as `subspace`, `count`, `cells`,
        `lift`, whether it took rows (`is_assigned`), a rounded `description`, and the exact `condition` in SQL.

    Example:
        FROM dbmine.grid_clusters('customers', bins := 6, exclude := ['customer_id', 'complaints'])
    """

@overload
def kmeans(
    source: SourceLike,
    k: int,
    *,
    init: object = 'kmeans++',
    restarts: int = 10,
    max_iterations: int = 1000,
    tolerance: float = 0.0,
    id: str | None = None,
    must_link: object | None = None,
    cannot_link: object | None = None,
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    output: Literal['rows', 'centers', 'model'] = 'rows',
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    seed: int = 0,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Divide the rows into k clusters, each around the mean of its numbers.

    Each row goes to its nearest centre and each centre to its rows' mean, until no row moves. Of equally near centres
    the one that was seeded first wins. A cluster that falls empty takes the row furthest from its centre. A row with
    gaps is placed by the values that it has, and counts towards their means. A model warns if `max_iterations` was
    reached. Restarts are compared at a tolerance of 0.0001, and the best one goes on.

    `must_link` and `cannot_link` are always met, or the call is refused (COP-KMeans). `must_link` is transitive. A
    model keeps the centres alone, so `predict` knows no links.

    An iteration costs at most rows x columns x k, and exact bounds spare most of that. The rows need not fit in memory.

    In a warehouse an iteration is one scan, so on many rows set a `tolerance`, such as 0.0001. From given centres the
    answer is the same. Other starts are sought among some 40 x k rows (at least 200), which are drawn by their values
    and leave the warehouse; the worse half of the restarts is dropped after every second scan, and clusters are
    numbered from the largest down. `diameter` is NULL there, and links are refused.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        k: How many clusters.
        init: The start: `kmeans++`, or `random` rows. Or k centres in the data's units, each a list in
            the columns' order or a struct by their names; then cluster i starts from centre i.
        restarts: How many random starts are tried. The closest fit is kept.
        max_iterations: The most times that the centres move.
        tolerance: Stops once the centres' squared moves add up to at most this share of a column's mean
            variance.
        id: The column whose values `must_link` and `cannot_link` name. It is no feature.
        must_link: Pairs of ids whose rows must be in one cluster, as in `[[1, 2], [5, 8]]`.
        cannot_link: Pairs of ids whose rows must be in different clusters.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        output: `rows` adds `cluster` to the source, `centers` sums each cluster up, and `model` is for
            `predict`.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        seed: The same seed gives the same result.
        prefix: Goes before the names of the added columns.

    Returns:
        Every row of the source, in order, with `cluster`, from 0 in the order of first rows. For `centers`: `cluster`,
        `count`, `diameter`, the centre in the data's units, and a `description`. A model's `statistics` has `sse`, on
        the scale that was used and over the values that the rows have, and `iterations`.

    Example:
        FROM dbmine.kmeans('customers', 3, exclude := ['customer_id'])
    """
@overload
def kmeans(
    source: SourceLike | WarehouseTable,
    k: int,
    *,
    init: object = 'kmeans++',
    restarts: int = 10,
    max_iterations: int = 1000,
    tolerance: float = 0.0,
    id: str | None = None,
    must_link: object | None = None,
    cannot_link: object | None = None,
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    output: Literal['rows', 'centers', 'model'] = 'rows',
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    seed: int = 0,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> Any: ...

def kmedoids(
    source: SourceLike,
    k: int,
    *,
    method: Literal['pam', 'clara'] = 'pam',
    samples: int | None = None,
    sample_size: int | None = None,
    seed: int = 0,
    output: Literal['rows', 'centers', 'model'] = 'rows',
    metric: Literal['euclidean', 'manhattan', 'chebyshev', 'minkowski', 'cosine', 'tanimoto', 'matching', 'jaccard', 'mixed'] | None = None,
    p: float | None = None,
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    categorical: Iterable[str] | None = None,
    ordinal: Iterable[str] | None = None,
    asymmetric_binary: Iterable[str] | None = None,
    ratio: Iterable[str] | None = None,
    column_weights: Mapping[str, float] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Clusters around the k rows that leave the least sum of distances, for columns of any type (PAM, CLARA).

    `pam` adds the best medoid k times, and then makes the best swap of a medoid with another row until none lowers the
    sum. Ties go to the earliest row. Time is quadratic in the rows, and memory is 8 bytes times their square. `clara`
    does that on samples, and keeps the medoids that serve all rows best. Its cost is linear in the rows.

    Two rows that share no column count as far apart as the furthest pair. A source of distances is treated as in
    `agglomerative`.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        k: How many clusters.
        method: `pam` tries all rows as medoids, and `clara` those of samples.
        samples: How many `clara` draws. By default 5.
        sample_size: Their rows. By default 1,000, or 40 + 2k if that is more.
        seed: The same seed gives the same result.
        output: `rows` adds `cluster` to the source, `centers` sums each cluster up, and `model` is for
            `predict`.
        metric: The distance. By default `euclidean` if all columns are numbers, and else `mixed`.
        p: The power of `minkowski`.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        categorical: Numeric columns to treat as categories.
        ordinal: ENUMs or numbers of which only the order counts.
        asymmetric_binary: For `mixed`: flags in which a shared false or 0 is no likeness.
        ratio: Numbers above 0 that are compared by their logarithms.
        column_weights: Others than 1, as in `{age: 2}`.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        prefix: Goes before the names of the added columns.

    Returns:
        The source, `cluster` and `is_medoid`; for distances, `id` and those two. In `centers`, a centre is the medoid.

    Example:
        FROM dbmine.kmedoids('customers', 4, exclude := ['customer_id'])
    """

def kmodes(
    source: SourceLike,
    k: int,
    *,
    init: object = 'cao',
    restarts: int = 10,
    max_iterations: int = 1000,
    categorical: Iterable[str] | None = None,
    output: Literal['rows', 'centers', 'model'] = 'rows',
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    seed: int = 0,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Divide rows of categories into k clusters, each around its most frequent values.

    Each row goes to the centre from which it differs in the fewest columns, and then each centre to its rows' modes,
    until no row moves. Numbers are left out, unless `columns` or `categorical` names them as categories. A gap differs
    from nothing, and counts for no mode.

    Of equally near centres the one that was seeded first wins, and of equally frequent values the first in their order.
    So from the default start or a given one, the order of the rows changes nothing but the clusters' numbers. A cluster
    that falls empty takes the row furthest from its centre. An iteration costs at most rows x columns x k.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        k: How many clusters.
        init: The start: `cao` takes typical rows that differ, with no chance in it; `kmeans++`;
            `random` rows. Or k centres in the data's units, each a list in the columns' order or a
            struct by their names; then cluster i starts from centre i.
        restarts: How many random starts are tried. The closest fit is kept.
        max_iterations: The most times that the centres move.
        categorical: Numeric columns to treat as categories.
        output: `rows` adds `cluster` to the source, `centers` sums each cluster up, and `model` is for
            `predict`.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        seed: The same seed gives the same result.
        prefix: Goes before the names of the added columns.

    Returns:
        What `kmeans` does, with modes for centres. `diameter` is the root of the most columns in which two members
        differ. A model's `statistics` has `cost`, the number of values that differ from their centres'.

    Example:
        FROM dbmine.kmodes('customers', 3)
    """

def kprototypes(
    source: SourceLike,
    k: int,
    *,
    gamma: float | None = None,
    init: object = 'kmeans++',
    restarts: int = 10,
    max_iterations: int = 1000,
    tolerance: float = 0.0,
    categorical: Iterable[str] | None = None,
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    output: Literal['rows', 'centers', 'model'] = 'rows',
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    seed: int = 0,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Divide rows of numbers and categories into k clusters, each around its means and modes.

    A row's cost at a centre is the squared distance of their numbers, plus `gamma` for each category in which they
    differ. All else is as in `kmeans` and `kmodes`: the stopping rule, ties, gaps, empty clusters and the time taken.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        k: How many clusters.
        gamma: What an unlike category adds to the squared distance. By default half the mean standard
            deviation, as scaled.
        init: The start: `kmeans++`, or `random` rows. Or k centres in the data's units, each a list in
            the columns' order or a struct by their names; then cluster i starts from centre i.
        restarts: How many random starts are tried. The closest fit is kept.
        max_iterations: The most times that the centres move.
        tolerance: Stops once the centres' squared moves add up to at most this share of a column's mean
            variance.
        categorical: Numeric columns to treat as categories.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        output: `rows` adds `cluster` to the source, `centers` sums each cluster up, and `model` is for
            `predict`.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        seed: The same seed gives the same result.
        prefix: Goes before the names of the added columns.

    Returns:
        What `kmeans` does. `diameter` is the root of the greatest cost between two members. A model's `statistics` has
        `cost`, `iterations` and `gamma`.

    Example:
        FROM dbmine.kprototypes('customers', 3, exclude := ['customer_id'])
    """

def rock(
    source: SourceLike,
    k: int,
    *,
    theta: float | None = None,
    min_size: int | None = None,
    output: Literal['rows', 'centers', 'model'] = 'rows',
    categorical: Iterable[str] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Clusters of categorical rows that have many neighbours in common (ROCK).

    A row is the set of its values, without those it lacks. Two rows are neighbours if Jaccard's coefficient of their
    sets is at least `theta`, so each is its own, and they have a link for each common neighbour. The pair of clusters
    that has the most links for the number expected is merged, the earliest of equally good ones, for as long as that
    leaves `k` clusters of `min_size` rows. The rows of smaller clusters are outliers. If the links run out first, there
    are more than `k` clusters, and a lower `theta` gives fewer. Equal rows are never parted.

    Memory is 8 bytes times the square of the rows, and time is cubic at worst, on bits. For a large table make a model
    of a sample: it gives a row the cluster of the one that it matches best.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        k: How many clusters.
        theta: The least similarity of two neighbours. By default the first of 0.5, 0.4, 0.6, 0.3 and so
            on to 0.9 that gives `k` clusters, each with a tenth of an even share of the rows; or else
            the one that comes nearest to that. A model's `statistics` has it.
        min_size: Smaller clusters are outliers. By default 1% of the rows, or less if k is above 10.
        output: `rows` adds `cluster` to the source, `centers` sums each cluster up, and `model` is for
            `predict`.
        categorical: Numeric columns to treat as categories.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        prefix: Goes before the names of the added columns.

    Returns:
        The source and `cluster`, which is -1 for an outlier.

    Example:
        FROM dbmine.rock('customers', 3)
    """

@overload
def classification_metrics(
    source: SourceLike,
    actual: str,
    predicted: str,
    *,
    positive: object | None = None,
    output: Literal['summary', 'classes'] = 'summary',
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Measure how well predicted classes agree with the actual ones.

    The measures use the `n` rows that have both classes and a weight; `n_skipped` counts the others.
    Classes are compared as in `confusion_matrix`. `kappa` is Cohen's. An undefined measure is NULL, such as
    the precision of a class that is never predicted. `f1` is 2 TP / (2 TP + FP + FN).

    `precision`, `recall`, `specificity` and `f1` are those of the `positive` class. It is chosen from the
    actual classes of all groups together, and need not occur if the classes are true and false, or 0 and 1.
    With more than two classes and none named, `positive` is NULL and each of the four is a plain (macro) mean
    over the classes that occur in either column. A class for which a measure is undefined is left out of that mean.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        actual: The column of true classes.
        predicted: The column of predicted classes.
        positive: The class of interest. Of two it is by default true, else 1, else the rarer.
        output: One row, or a row per class against the rest.
        weight: A column that says how many rows each row counts as. At 0 or NULL it is left out.
        group_by: Gives one result per group, with these columns first.

    Returns:
        `n`, `accuracy`, `error_rate`, `kappa`, `precision`, `recall`, `specificity`, `f1`, `positive`, `n_skipped`.
        With `output := 'classes'`: `class`, `n`, `precision`, `recall`, `specificity`, `f1`, `n_skipped`, in the
        order of the classes. There rows count under their actual class, or under a last, NULL one.

    Example:
        FROM dbmine.classification_metrics('scored', 'churned', 'prediction')
    """
@overload
def classification_metrics(
    source: SourceLike | WarehouseTable,
    actual: str,
    predicted: str,
    *,
    positive: object | None = None,
    output: Literal['summary', 'classes'] = 'summary',
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

def compare_models(
    source: SourceLike,
    target: str,
    algorithms: Iterable[object],
    *,
    rank_by: str | None = None,
    method: Literal['kfold', 'holdout'] = 'kfold',
    folds: int | None = None,
    test_fraction: float | None = None,
    repeats: int = 1,
    keep_together: Iterable[str] | None = None,
    seed: int = 0,
    positive: object | None = None,
    output: Literal['ranking', 'folds'] = 'ranking',
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Cross-validate several learners on the same folds, and rank them.

    Folds and metrics are those of `cross_validate`. Each model is tested against the first by Nadeau and Bengio's
    corrected paired t-test, over the k folds in which both have the metric: the variance of the differences is
    multiplied by 1/k + held-out rows / training rows. A small `p_value` says that the model is really worse.
    It is two-sided, and not adjusted for the number of models. It is NULL with one fold. The same difference,
    other than 0, in every fold gives a `p_value` of 0 and no `t_statistic`.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        target: The column to predict.
        algorithms: Learners' names, or models by name with their options: `{tree: {algorithm: 'c45',
            max_depth: 3}}`. A model that is named after its learner needs no `algorithm`.
        rank_by: A metric of `cross_validate`. By default, `accuracy` or `rmse`.
        method: As in `cross_validate`.
        folds: For `kfold`: how many. By default, 10.
        test_fraction: For `holdout`: the share of rows that is held out. By default, 0.3.
        repeats: How often the folds are drawn. More make the test steadier.
        keep_together: Rows that are equal in these columns are held out together. They are no features
            unless `columns` names them.
        seed: The same seed gives the same result.
        positive: The class of interest. Of two it is by default true, else 1, else the rarer.
        output: A row per model, or per model, fold and metric.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        weight: A column that says how many rows each row counts as. At 0 or NULL it is left out.
        group_by: Gives one result per group, with these columns first.

    Returns:
        A row per model, the best first; equals share a rank and keep their order. `rank`, `model`, `algorithm`; the
        `metric` of the ranking with its `mean`, `stddev` and `folds`; the mean `difference` from the first model,
        `t_statistic`, `p_value`; the mean of every metric under its name; `positive`, `n`, `n_skipped`, `warnings`.
        With `output := 'folds'`: `model`, `algorithm`, and what `cross_validate` gives for that.

    Example:
        FROM dbmine.compare_models('customers', 'churned', exclude := ['customer_id'],
            algorithms := {plain: 'naive_bayes', balanced: {algorithm: 'naive_bayes', class_weight: 'balanced'}})
    """

@overload
def confusion_matrix(
    source: SourceLike,
    actual: str,
    predicted: str,
    *,
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Count the rows of each actual and predicted class.

    Empty cells are included: between all classes that occur if the two columns have one type, and otherwise
    between the actual and the predicted ones. Rows that lack a class are counted in cells with a NULL.

    Numbers of any type compare by value, a BOOLEAN compares with 0 and 1, and an ENUM with text. Numbers with
    a fraction, or more than 1,000 different ones, are refused as continuous; cast them to text if they are classes.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        actual: The column of true classes.
        predicted: The column of predicted classes.
        weight: A column that says how many rows each row counts as. At 0 or NULL it is left out.
        group_by: Gives one result per group, with these columns first.

    Returns:
        `actual`, `predicted` (each in its column's type), `count`, in the order of the classes with NULL last.
        With `weight`, `count` is the sum of the weights of `n` rows, and `n_skipped` more rows have no weight.

    Example:
        FROM dbmine.confusion_matrix('scored', 'churned', 'prediction')
    """
@overload
def confusion_matrix(
    source: SourceLike | WarehouseTable,
    actual: str,
    predicted: str,
    *,
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

def cross_validate(
    source: SourceLike,
    target: str,
    algorithm: str,
    *,
    options: object | None = None,
    method: Literal['kfold', 'leave_one_out', 'holdout', 'bootstrap'] = 'kfold',
    folds: int | None = None,
    test_fraction: float | None = None,
    repeats: int | None = None,
    keep_together: Iterable[str] | None = None,
    seed: int = 0,
    positive: object | None = None,
    output: Literal['summary', 'folds'] = 'summary',
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Estimate how well a learner predicts rows that it has not seen.

    - `kfold`: each of `folds` parts is held out in turn.
    - `holdout`: one part, of `test_fraction`.
    - `leave_one_out`: each row, or each value of `keep_together`, up to 10,000 of them. The predictions are pooled
      and measured as one fold.
    - `bootstrap`: Efron's .632. Each repeat draws as many rows as there are, with replacement. Its value is 0.632
      times the measure on the rows never drawn, plus 0.368 times that of a model of all rows on those same rows.

    A model knows nothing of its held-out rows: categories, scales and class weights all come from its own.
    Folds are stratified by class, and follow the rows' values and `seed`, not their order. Repeat r has the folds that
    `split` with `seed` + r, and a classifier's target as `strata`, gives the `n` rows that have a target and a weight.

    The metrics are those of `classification_metrics` and `auc`, or those of `regression_metrics`. Held-out rows count
    with their `weight`, and never with `class_weight`. The positive class is chosen once, from all rows. Without one,
    `auc` too is a plain mean, of each class against the rest. A fold in which a metric is undefined is left out of it.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        target: The column to predict.
        algorithm: The name of any learner, such as `'c45'`.
        options: What the learner's own function takes: `{max_depth: 3, class_weight: 'balanced'}`.
        method: See above.
        folds: For `kfold`: how many. By default, 10.
        test_fraction: For `holdout`: the share of rows that is held out. By default, 0.3.
        repeats: How often rows are drawn. By default once, or 50 for `bootstrap`.
        keep_together: Rows that are equal in these columns are held out together. They are no features
            unless `columns` names them.
        seed: The same seed gives the same result.
        positive: The class of interest. Of two it is by default true, else 1, else the rarer.
        output: A row per metric, or per fold and metric.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        weight: A column that says how many rows each row counts as. At 0 or NULL it is left out.
        group_by: Gives one result per group, with these columns first.

    Returns:
        `metric`, its `mean` and sample `stddev` over `folds` folds, `positive`, `n`, `n_skipped`, and the learner's
        `warnings`. With `output := 'folds'`: `repeat` and `fold` (from 0), `n_train`, `n_test`, `metric`, `value`.

    Example:
        FROM dbmine.cross_validate('customers', 'churned', 'naive_bayes', exclude := ['customer_id'])
    """

@overload
def regression_metrics(
    source: SourceLike,
    actual: str,
    predicted: str,
    *,
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Measure how far predicted numbers lie from the actual ones.

    The measures use the `n` rows that have both numbers and a weight; `n_skipped` counts the others.
    An infinite value is an error. Dates and timestamps count seconds.

    `mae` and `mse` are the mean absolute and squared errors, and `rmse` is the root of `mse`. `r2` is
    1 - mse / (the population variance of the actual values): negative if their mean would predict better,
    and NULL if they are constant.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        actual: The column of true numbers.
        predicted: The column of predicted numbers.
        weight: A column that says how many rows each row counts as. At 0 or NULL it is left out.
        group_by: Gives one result per group, with these columns first.

    Returns:
        `n`, `mae`, `mse`, `rmse`, `r2`, `n_skipped`: one row, or none for an empty source.

    Example:
        FROM dbmine.regression_metrics('scored', 'spend', 'predicted_spend')
    """
@overload
def regression_metrics(
    source: SourceLike | WarehouseTable,
    actual: str,
    predicted: str,
    *,
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

@overload
def roc(
    source: SourceLike,
    actual: str,
    score: str,
    *,
    positive: object | None = None,
    output: Literal['curve', 'summary'] = 'curve',
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Trace the ROC, precision-recall and lift curves of a score, and find the area under the first.

    Each point calls a row positive if its score is at least `threshold`. `lift` is `precision` over the share
    of positive rows. `auc` is the chance that a positive row outscores a negative one, where a tie counts half.
    Without both kinds of row it is NULL, like every undefined rate. The curve uses the `n` rows that have
    a class, a score and a weight; `n_skipped` counts the others.

    Unless `positive` is named, and if the source has the MAP `probabilities` that `predict` adds (with the score's
    prefix), the positive class is the one whose probability the score is, to two places. Otherwise it is chosen as in
    `classification_metrics`, and must be named if there are more than two classes.

    The summary works in bounded memory on any number of rows. The curve needs 48 bytes per different score.
    From a warehouse it may have a million points in all; round the score to have fewer.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        actual: The column of true classes.
        score: The numeric column that is higher where the positive class is likelier.
        positive: The class of interest. Of two it is by default true, else 1, else the rarer.
        output: A row per threshold, or one row with the AUC.
        weight: A column that says how many rows each row counts as. At 0 or NULL it is left out.
        group_by: Gives one result per group, with these columns first.

    Returns:
        `threshold`, `fpr`, `tpr`, `precision`, `lift`, `auc`, `positive`, `n`, `n_skipped`: a first row at
        infinity, where nothing is positive, then a row per different score, descending.
        With `output := 'summary'`: `auc`, `positive`, `n`, `n_skipped`.

    Example:
        FROM dbmine.roc('scored', 'churned', 'score')
    """
@overload
def roc(
    source: SourceLike | WarehouseTable,
    actual: str,
    score: str,
    *,
    positive: object | None = None,
    output: Literal['curve', 'summary'] = 'curve',
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

@overload
def c45(
    source: SourceLike,
    target: str,
    *,
    prune: bool = True,
    confidence: float = 0.25,
    min_leaf: float = 2,
    max_depth: int | None = None,
    purity: float = 1.0,
    method: Literal['auto', 'sql', 'memory'] = 'auto',
    class_weight: object | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Fit a decision tree by Quinlan's C4.5, release 8, as Weka's J48 has it.

    A node takes the split with the best gain ratio among those of at least average gain, and the first column of
    equals. A category has a branch for each value: an ENUM's declared ones, or else those that occur. A number is cut
    in two at a value that occurs, and pays for the choice of that cut. A row that lacks the value is shared out among
    the branches, in fitting and in scoring. Pruning goes by estimated errors, and may raise a node's largest branch.

    J48 never cuts between numbers less than 0.00001 apart. Here that holds unless a quarter of a column's values are so
    close to another, so that tiny values still split. Unlike in J48, a `min_leaf` above 25 holds for numbers too.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        target: The column of classes. Each different value is one, whatever its type.
        prune: Whether to cut back the branches that are unlikely to hold on new rows.
        confidence: Of the estimated errors. Less prunes more.
        min_leaf: The rows that at least two branches of a split must get.
        max_depth: The most tests on the way to a leaf.
        purity: A node is a leaf once a class has this share of it.
        method: `sql` grows a level at a time from tallies in SQL. `memory` is far quicker, and needs
            room for all rows. `auto` is `memory`, but splits nodes on disk until they fit; in a
            warehouse it is `sql`. All give the same tree.
        class_weight: Multiplies each class's weight. `'balanced'` makes all weigh the same, and keeps
            their total.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        weight: A column that says how many rows each row counts as. At 0 or NULL it is left out.
        group_by: Gives one result per group, with these columns first.

    Returns:
        A [model](../models.md). `description` has the tree's first 10,000 lines; a leaf shows its class, its rows,
        and how many of them are wrong, with any class weights. `statistics` has `leaves`, `size` (all nodes) and
        `depth`.

    Example:
        FROM dbmine.c45('customers', 'churned', exclude := ['customer_id'], min_leaf := 20)
    """
@overload
def c45(
    source: SourceLike | WarehouseTable,
    target: str,
    *,
    prune: bool = True,
    confidence: float = 0.25,
    min_leaf: float = 2,
    max_depth: int | None = None,
    purity: float = 1.0,
    method: Literal['auto', 'sql', 'memory'] = 'auto',
    class_weight: object | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

@overload
def linear_regression(
    source: SourceLike,
    target: str,
    *,
    degree: int = 1,
    l2: float = 0.0,
    intercept: bool = True,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Fit a linear, polynomial or ridge regression by least squares.

    A category has a term for each level but the first that occurs. A term that the earlier ones determine is named in
    `warnings` and left out. Rows with a missing or infinite feature are dropped, counted and warned of; in scoring,
    such a value or an unseen category gets the training mean of its terms. A weight counts as so many rows.
    `l2` is scikit-learn's `Ridge(alpha)`. Where rounding would cost more than five digits, the sums are taken again
    with twice as many.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        target: The column of numbers to predict.
        degree: Each number enters with its powers up to this one.
        l2: Adds this times the squared slopes to the deviance, which for least squares is the sum of
            squared residuals. The intercept is free, and columns are not scaled. A penalised model has
            no standard errors or p-values.
        intercept: Without one, the first category keeps all its levels, and `r2` is about 0.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        weight: A column that says how many rows each row counts as. At 0 or NULL it is left out.
        group_by: Gives one result per group, with these columns first.

    Returns:
        A [model](../models.md), whose `description` is its equation. `statistics` has `r2`, `adjusted_r2`, `rmse`,
        `residual_sd`, `f_statistic`, `df_model`, `df_residual`, `log_likelihood`, `aic` and `bic`.
        With `l2`, all but `r2` and `rmse` are NULL.

    Example:
        FROM dbmine.linear_regression('customers', 'spend', columns := ['months', 'complaints', 'plan'])
    """
@overload
def linear_regression(
    source: SourceLike | WarehouseTable,
    target: str,
    *,
    degree: int = 1,
    l2: float = 0.0,
    intercept: bool = True,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

@overload
def logistic_regression(
    source: SourceLike,
    target: str,
    *,
    l2: float = 0.0,
    class_weight: object | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Fit a binary or multinomial logistic regression by maximum likelihood.

    Of two classes it gives the log odds of the positive one: true, else 1, else the rarer in all groups together. Of
    more, it gives those of each against the first that occurs. Categories, redundant terms, missing values and weights
    are treated as in `linear_regression`. Where terms separate the classes, `warnings` names those that have no finite
    slope. They have no figures in `coefficients`, and the others have their limits. The model still scores, with the
    large slopes that `description` marks as unbounded.

    `l2` is scikit-learn's `1 / C`: with more than two classes, it weighs on each class's slopes less their mean over
    the classes. With `class_weight` there are no standard errors, as the weights no longer count rows.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        target: The column of classes. Each different value is one, whatever its type.
        l2: Adds this times the squared slopes to the deviance, which for least squares is the sum of
            squared residuals. The intercept is free, and columns are not scaled. A penalised model has
            no standard errors or p-values.
        class_weight: Multiplies each class's weight. `'balanced'` makes all weigh the same, and keeps
            their total.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        weight: A column that says how many rows each row counts as. At 0 or NULL it is left out.
        group_by: Gives one result per group, with these columns first.

    Returns:
        A [model](../models.md), whose `description` is its equations. `statistics` has `deviance`, `null_deviance`,
        `pseudo_r2` (the share of the null deviance explained), `log_likelihood`, `aic`, `bic`, `df_model`,
        `df_residual` and `iterations`.

    Example:
        FROM dbmine.logistic_regression('customers', 'churned', exclude := ['customer_id'])
    """
@overload
def logistic_regression(
    source: SourceLike | WarehouseTable,
    target: str,
    *,
    l2: float = 0.0,
    class_weight: object | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

@overload
def naive_bayes(
    source: SourceLike,
    target: str,
    *,
    laplace: float = 1.0,
    class_weight: object | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Fit a naive Bayes classifier to numbers and categories together.

    The priors are the classes' plain shares. A number is Gaussian in each class, with the mean and the population
    variance of its values there. Where those n values are all equal, or none, it gets the variance of the whole column
    over n + 1, so no change of units changes the model. A missing, infinite or unseen value is skipped, in fitting and
    in scoring, and its row is kept.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        target: The column of classes. Each different value is one, whatever its type.
        laplace: Added to the count of every value of a category in every class.
        class_weight: Multiplies each class's weight. `'balanced'` makes all weigh the same, and keeps
            their total.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        weight: A column that says how many rows each row counts as. At 0 or NULL it is left out.
        group_by: Gives one result per group, with these columns first.

    Returns:
        A [model](../models.md). `description` has the priors, each mean ± standard deviation, and each value's
        probability within each class.

    Example:
        FROM dbmine.naive_bayes('customers', 'churned', exclude := ['customer_id'])
    """
@overload
def naive_bayes(
    source: SourceLike | WarehouseTable,
    target: str,
    *,
    laplace: float = 1.0,
    class_weight: object | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

@overload
def poisson_regression(
    source: SourceLike,
    target: str,
    *,
    l2: float = 0.0,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Fit a Poisson regression, in which the logarithm of an expected count is linear.

    The target must not be negative, and need not be whole. For counts over unequal exposures, give count / exposure as
    the target and the exposure as `weight`: the terms and their standard errors are those of a model with an offset.
    Categories, redundant terms and missing values are treated as in `linear_regression`. `warnings` names the terms
    that have no finite slope, such as a level with only zeros. `l2` is scikit-learn's `alpha` times the rows' weight.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        target: The column of numbers to predict.
        l2: Adds this times the squared slopes to the deviance, which for least squares is the sum of
            squared residuals. The intercept is free, and columns are not scaled. A penalised model has
            no standard errors or p-values.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        weight: A column that says how many rows each row counts as. At 0 or NULL it is left out.
        group_by: Gives one result per group, with these columns first.

    Returns:
        A [model](../models.md) that predicts the expected count, with the `statistics` of `logistic_regression`.
        If `deviance` is far above `df_residual`, the counts vary more than a Poisson's, and the standard errors are
        too small.

    Example:
        FROM dbmine.poisson_regression('customers', 'complaints', columns := ['months', 'spend', 'plan'])
    """
@overload
def poisson_regression(
    source: SourceLike | WarehouseTable,
    target: str,
    *,
    l2: float = 0.0,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    weight: str | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

def functions(
    family: str | None = None,
    *,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""List every dbmine function.

    Arguments:
        family: Lists only this family, such as `patterns`.

    Returns:
        `name`, `family`, `description`, `signature` and `example`, ordered by family and name.

    Example:
        SELECT name, description FROM dbmine.functions()
    """

def coefficients(
    model: SourceLike,
    *,
    confidence: float = 0.95,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""List the terms of a regression, with their standard errors, tests and intervals.

    Arguments:
        model: The result of a learner, as a table, a CTE, a Parquet file or a SELECT.
        confidence: The level of the intervals.

    Returns:
        `term`, `estimate`, `std_error`, `statistic` (t for a linear regression, otherwise Wald's z), `p_value`, and the
        interval from `lower` to `upper`; for a classifier also the `class` whose log odds the term belongs to.
        `(intercept)` is first, and the others follow their columns. What cannot be estimated is NULL.

    Example:
        WITH churn AS (FROM dbmine.logistic_regression('customers', 'churned', exclude := ['customer_id']))
        FROM dbmine.coefficients('churn')
    """

def importance(
    model: SourceLike,
    *,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Rank a model's features by how much it relies on them.

    - A tree: the information gained by the splits on the feature, each weighted by its rows
    - Naive Bayes: the information that the feature's fitted distributions hold about the class
    - A regression: the standard deviation, over the training rows, of the feature's part in the linear predictor

    Arguments:
        model: The result of a learner, as a table, a CTE, a Parquet file or a SELECT.

    Returns:
        `column_name` and `importance`, from the greatest down, and equals in the columns' order.
        The importances add up to 1, unless all are 0.

    Example:
        WITH churn AS (FROM dbmine.naive_bayes('customers', 'churned', exclude := ['customer_id']))
        FROM dbmine.importance('churn')
    """

@overload
def predict(
    model: SourceLike,
    source: SourceLike,
    *,
    positive: object | None = None,
    threshold: float | None = None,
    explain: bool = False,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Score rows with a model.

    Columns go by name, and are read as the model's types. One that is absent, or has a value that cannot be read so,
    is an error. A category that the model has not seen counts as missing, and each learner says how it scores a
    missing value. Each row goes to the model of its group, and gets NULLs if that has none.

    A feature that was text in training may come as BOOLEAN or as numbers: true then finds 'yes', and 7.0 finds '007'.

    In a warehouse, the model must be one that `to_sql` can write, and is read from here. Text, BOOLEANs, numbers and
    times with or without a zone cannot stand for one another there, and there is no `explain`.

    Arguments:
        model: The result of a learner, as a table, a CTE, a Parquet file or a SELECT.
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        positive: The class that is scored. Of two: true, else 1, else the rarer in training.
        threshold: The positive class is predicted from this probability on. By default the most
            probable class is, and the first of equals; for two classes that is a threshold of 0.5.
        explain: Adds `reason`: the path through a tree, or the values that weighed most.
        prefix: Goes before the names of the added columns.

    Returns:
        Every row of the source, in order, with `prediction`: a class in the target's type, or else a DOUBLE or a
        timestamp. A classifier adds `probabilities` (a MAP by class), `confidence` (the probability of the prediction)
        and `score` (that of the positive class, if there is one).

    Example:
        WITH churn AS (FROM dbmine.naive_bayes('customers', 'churned', exclude := ['customer_id']))
        FROM dbmine.predict('churn', 'customers')
    """
@overload
def predict(
    model: SourceLike | WarehouseTable,
    source: SourceLike | WarehouseTable,
    *,
    positive: object | None = None,
    threshold: float | None = None,
    explain: bool = False,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> Any: ...

def rules(
    model: SourceLike,
    *,
    output: Literal['rules', 'nodes'] = 'rules',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Read a tree as rules, one for each leaf that training rows reached.

    `condition` is a predicate of DuckDB's SQL, with the tests on one column merged. A row with a missing value on the
    way meets none of the conditions; the tree shares it out among the branches, which is why `covered` may have a
    fraction. Counts are of the training rows, by their weights but without class weights.

    Arguments:
        model: The result of a learner, as a table, a CTE, a Parquet file or a SELECT.
        output: A row per leaf, or per node of the tree.

    Returns:
        `condition`, `prediction`, `covered`, `accuracy` (right / covered), `coverage` (covered / all rows) and
        `class_coverage` (right / the rows of the predicted class), in the order of the tree.
        With `output := 'nodes'`, level by level, and in place of `condition`: `node` (the root is 0), `parent`,
        `depth`, and the `test` that leads to it, for people.

    Example:
        WITH churn AS (FROM dbmine.c45('customers', 'churned', exclude := ['customer_id']))
        FROM dbmine.rules('churn')
    """

def to_sql(
    model: SourceLike,
    dialect: Literal['duckdb', 'postgres', 'spark'] = 'duckdb',
    *,
    positive: object | None = None,
    threshold: float | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Write a model as an expression of plain SQL, which scores with no dbmine installed.

    It gives the predictions of `predict`, for missing values and unseen categories too, where the columns have the
    names and types that they had in training. Engines limit how deeply an expression may nest, so a tree of several
    hundred levels may be refused there.

    Arguments:
        model: The result of a learner, as a table, a CTE, a Parquet file or a SELECT.
        dialect: The engine that is to run it.
        positive: The class that is scored. Of two: true, else 1, else the rarer in training.
        threshold: The positive class is predicted from this probability on. By default the most
            probable class is, and the first of equals; for two classes that is a threshold of 0.5.

    Returns:
        A row for each model, with `expression`, which is the prediction, and `score`, which is the probability of the
        positive class if there is one.

    Example:
        WITH churn AS (FROM dbmine.naive_bayes('customers', 'churned', exclude := ['customer_id']))
        FROM dbmine.to_sql('churn', dialect := 'postgres')
    """

def cluster_outliers(
    source: SourceLike,
    k: int | None = None,
    *,
    threshold: float | None = None,
    small_fraction: float = 0.05,
    size_ratio: float = 5.0,
    seed: int = 0,
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    categorical: Iterable[str] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    top: int | None = None,
    fit_on: SourceLike | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Flag the rows that lie far from the centre of their cluster, or in a small cluster far from the large ones.

    The clusters are those of `kmeans`, or with categories of `kprototypes`, from three starts. The smallest are small
    for as long as they keep to `small_fraction` and `size_ratio`; so is a lone row, unless `small_fraction` is 0.
    Clusters of one size are small together or not at all.

    A row's score is its distance from the nearest centre of a large cluster, over the mean distance of that cluster's
    own rows (CBLOF, unweighted). Where those are all equal, the mean over all rows serves. By default scores above 1 +
    3 over the root of the number of columns are flagged. For the rows of large clusters, that cut-off rises where it
    would make over 3% of the rows outliers, and more than five.

    Without `threshold`, a row with a gross number is flagged whatever its score: one that lies over 20 widths beyond
    the middle 90% of its column, or differs from a constant column of `fit_on`.

    A row with gaps is measured by the values that it has. One without any gets NULLs, as does a group with fewer than
    three rows, or `k` distinct ones, to judge by. Time grows in line with the rows.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        k: How many clusters. By default 8, or the root of half the rows if less.
        threshold: Flags every score above this.
        small_fraction: The share of the rows that small clusters hold at most.
        size_ratio: How many times larger than a small cluster the largest is at least.
        seed: The same seed gives the same result.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        categorical: Numeric columns to treat as categories.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        top: Flags this many rows of each group, whatever the cut-off. Of equals, the earlier.
        fit_on: Judges the rows against those of this source, and not against each other.
        prefix: Goes before the names of the added columns.

    Returns:
        The source with `outlier_score`, `is_outlier` and, for outliers, `reason`.

    Example:
        FROM dbmine.cluster_outliers('customers', exclude := ['customer_id'])
    """

def deviation_outliers(
    source: SourceLike,
    *,
    threshold: float | None = None,
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    categorical: Iterable[str] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    top: int | None = None,
    fit_on: SourceLike | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Flag the rows without which the rest are much more alike, by the sequential exception technique.

    The dissimilarity of a set is the sum of its columns' variances. A category's is half its Gini impurity, which
    `zscore` scales to 1 as well. The smoothing factor of a row is the size of a set times the dissimilarity that the
    row adds to it.

    The rows join a set in sequence, from the most typical on, so no result depends on their order or on chance. The
    first of the last quarter whose smoothing factor exceeds `threshold` times the set's dissimilarity is an exception,
    and so are all after it. If the rest has less than half of a column's variance, it gives what is typical, and
    `zscore` its scale, for another sequence, up to ten. So no exception hides another.

    A row's score is its smoothing factor against the rest, and is flagged by the same rule. By default `threshold` is
    8 over the root of the number of columns, which for one column is three standard deviations, and at most 3% of the
    rows, or five, are flagged.

    Without `threshold`, a row with a gross number is flagged whatever its score: one that lies over 20 widths beyond
    the middle 90% of its column, or differs from a constant column of `fit_on`.

    Missing values add nothing. A row without any value gets NULLs, as does a group with fewer than three rows to judge
    by. Time grows in line with the rows.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        threshold: Flags every smoothing factor above this multiple of the rest's dissimilarity.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        categorical: Numeric columns to treat as categories.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        top: Flags this many rows of each group, whatever the cut-off. Of equals, the earlier.
        fit_on: Judges the rows against those of this source, and not against each other.
        prefix: Goes before the names of the added columns.

    Returns:
        The source with `outlier_score`, `is_outlier` and, for outliers, `reason`.

    Example:
        FROM dbmine.deviation_outliers('customers', exclude := ['customer_id'])
    """

def distance_outliers(
    source: SourceLike,
    fraction: float | None = None,
    distance: float | None = None,
    *,
    metric: Literal['euclidean', 'manhattan', 'chebyshev', 'minkowski', 'cosine', 'tanimoto', 'matching', 'jaccard', 'mixed'] | None = None,
    p: float | None = None,
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    categorical: Iterable[str] | None = None,
    ordinal: Iterable[str] | None = None,
    asymmetric_binary: Iterable[str] | None = None,
    ratio: Iterable[str] | None = None,
    column_weights: Mapping[str, float] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    top: int | None = None,
    fit_on: SourceLike | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Find rows from which most others are far: Knorr and Ng's DB(fraction, distance) outliers.

    `fraction` sets how many neighbours a row needs, which is at least 1. Without it a row needs 5, or a tenth
    of the rows if that is less. Without `distance`, numbers become z-scores, and it is the distance within
    which 99% of the rows have enough neighbours, or Tukey's upper fence of those distances if that is greater.
    Where more than 5 are needed, 1,000 of the rows settle that default. The counts are always exact.

    The score is the number of neighbours that a row lacks, so that outliers have at least 1, plus
    d / (d + `distance`), where d is how far its fifth nearest row is, or the last one that it needs if that is
    nearer. A row that shares no column with any other gets NULLs, as does a group with too few rows to judge by.

    Without `fraction` and `distance`, a row with a gross number is flagged whatever its score: one that lies over 20
    widths beyond the middle 90% of its column, or differs from a constant column of `fit_on`.

    Memory grows as n. The time grows as n log n with few columns, and up to n² with many.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        fraction: At least this share of all rows lies beyond `distance` of an outlier.
        distance: Rows at most this far apart are neighbours.
        metric: The distance. By default `euclidean` if all columns are numbers, and else `mixed`.
        p: The power of `minkowski`.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        categorical: Numeric columns to treat as categories.
        ordinal: ENUMs or numbers of which only the order counts.
        asymmetric_binary: For `mixed`: flags in which a shared false or 0 is no likeness.
        ratio: Numbers above 0 that are compared by their logarithms.
        column_weights: Others than 1, as in `{age: 2}`.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        top: Flags this many rows of each group, whatever the cut-off. Of equals, the earlier.
        fit_on: Judges the rows against those of this source, and not against each other.
        prefix: Goes before the names of the added columns.

    Returns:
        The source with `outlier_score`, `is_outlier`, and for outliers a `reason`, which compares the row with
        the nearest ones.

    Example:
        FROM dbmine.distance_outliers('customers', 0.995, 8, columns := ['months', 'spend'])
    """

def isolation_forest(
    source: SourceLike,
    *,
    trees: int = 100,
    sample_size: int = 256,
    threshold: float | None = None,
    seed: int = 0,
    categorical: Iterable[str] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    top: int | None = None,
    fit_on: SourceLike | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Flag the rows that random splits set apart soonest.

    Each tree splits a sample by a random column at a random value, down to the height log2 of the sample's size. The
    score is 2 to the power of minus a row's mean path length, over that of an average row: near 1 for an outlier, and
    0.5 or less for most rows. Scores above 0.6 are flagged; without `threshold`, the cut-off rises where that would
    be over 3% of the rows and more than five.

    A category's levels are ranked from the commonest on, ties in their order, and split as numbers. A level that
    `fit_on` lacks is isolated by the first split on its column. A row with a gap goes down both branches, in the shares
    of the sample. A row without any value gets NULLs, as does a group with fewer than three rows to judge by.

    The trees see neither a constant column nor how far beyond the sample a value lies. So without `threshold`, a row
    with a gross number is flagged whatever its score: one that lies over 20 widths beyond the middle 90% of its column,
    or differs from a constant column of `fit_on`.

    Samples follow the rows' content, not their order. Time grows in line with the rows and the trees.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        trees: How many trees.
        sample_size: How many rows each tree grows on, if there are so many.
        threshold: Flags every score above this.
        seed: The same seed gives the same result.
        categorical: Numeric columns to treat as categories.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        top: Flags this many rows of each group, whatever the cut-off. Of equals, the earlier.
        fit_on: Judges the rows against those of this source, and not against each other.
        prefix: Goes before the names of the added columns.

    Returns:
        The source with `outlier_score`, `is_outlier` and, for outliers, `reason`.

    Example:
        FROM dbmine.isolation_forest('customers', exclude := ['customer_id'])
    """

def lof(
    source: SourceLike,
    k: int = 20,
    *,
    threshold: float | None = None,
    metric: Literal['euclidean', 'manhattan', 'chebyshev', 'minkowski', 'cosine', 'tanimoto', 'matching', 'jaccard', 'mixed'] | None = None,
    p: float | None = None,
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    categorical: Iterable[str] | None = None,
    ordinal: Iterable[str] | None = None,
    asymmetric_binary: Iterable[str] | None = None,
    ratio: Iterable[str] | None = None,
    column_weights: Mapping[str, float] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    top: int | None = None,
    fit_on: SourceLike | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Find rows that lie in a sparser region than their neighbours do: the local outlier factor.

    The score is the neighbours' mean density over the row's own, so about 1 is usual. A neighbourhood reaches
    to the k-th nearest distinct row at a distance above 0, and has all rows within that, ties and duplicates
    included. So no density is infinite, and the order of the rows does not matter. A row that shares no column
    with any other gets NULLs, as does a group with no more than k distinct rows to judge by.

    Without `threshold`, scores above 2 are flagged, and the cut-off rises where that would be over 3% of the rows
    and more than five. With `fit_on`, that source's own scores set it. A row with a gross number is then flagged
    whatever its score: one that lies over 20 widths beyond the middle 90% of its column, or differs from a constant
    column of `fit_on`.

    Memory grows as n k. The time grows as n log n with few columns, and up to n² with many.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        k: How many distinct rows make a neighbourhood.
        threshold: Flags every score above this.
        metric: The distance. By default `euclidean` if all columns are numbers, and else `mixed`.
        p: The power of `minkowski`.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        categorical: Numeric columns to treat as categories.
        ordinal: ENUMs or numbers of which only the order counts.
        asymmetric_binary: For `mixed`: flags in which a shared false or 0 is no likeness.
        ratio: Numbers above 0 that are compared by their logarithms.
        column_weights: Others than 1, as in `{age: 2}`.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        top: Flags this many rows of each group, whatever the cut-off. Of equals, the earlier.
        fit_on: Judges the rows against those of this source, and not against each other.
        prefix: Goes before the names of the added columns.

    Returns:
        The source with `outlier_score`, `is_outlier`, and for outliers a `reason`, which compares the row with
        its neighbours.

    Example:
        FROM dbmine.lof('customers', exclude := ['customer_id'])
    """

def statistical_outliers(
    source: SourceLike,
    method: Literal['iqr', 'zscore', 'grubbs', 'mahalanobis'] = 'iqr',
    *,
    threshold: float | None = None,
    alpha: float | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    top: int | None = None,
    fit_on: SourceLike | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Flag the rows whose numbers lie far from the rest.

    `threshold` or `alpha` gives the textbook's rule. Without them, the cut-off rises where that would flag over 3% of
    the rows and more than five. A score on the cut-off is not flagged. Where each column is judged alone, a row has
    the greatest of its values' scores.

    `iqr` counts interquartile ranges beyond the exact quartiles, and cuts at 1.5. Its default spares skewed and mostly
    constant columns first. The columns share an allowance of 2% of the rows (at least three, and one each). A column
    that flags more takes its eighths, 16ths or 32nds for its quartiles, and goes further only while these are equal.
    It stops, and the cut-off need not rise, where a wider range flags the very same values.

    `zscore` counts standard deviations (of the population) from the mean, and cuts at 3.

    `grubbs` removes a column's most extreme value for as long as Grubbs's two-sided test rejects it, by default at
    0.05 and for at most 3% of the values. The score is the distance from the mean of the rest, as a multiple of the
    least that the test rejects, so it cuts at 1.

    `mahalanobis` is the distance from the mean under the sample covariance, and cuts where chi-square has 0.001 left.
    Collinear columns count once, and a new row that breaks their relation scores very high. With gaps, the covariance
    is estimated by EM, and a row scores the distance that is as improbable as that of the values it has.

    The defaults of the last three also flag, whatever its score, a row with a gross number: one that lies over 20
    widths beyond the middle 90% of its column.

    Missing values are passed over. A row without any gets NULLs, as does a group that is too small to judge by. A value
    that differs from a constant column of `fit_on` scores infinity, but for `mahalanobis`. `iqr` and `grubbs` sort each
    column, on disk if need be.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        method: The first three judge each column alone.
        threshold: Flags every score above this: 1.5 is the plain rule of `iqr`, and 3 that of `zscore`.
        alpha: Flags all that fails `grubbs` or `mahalanobis` at this level.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        top: Flags this many rows of each group, whatever the cut-off. Of equals, the earlier.
        fit_on: Judges the rows against those of this source, and not against each other.
        prefix: Goes before the names of the added columns.

    Returns:
        The source with `outlier_score`, `is_outlier` and, for outliers, `reason`.

    Example:
        FROM dbmine.statistical_outliers('customers', exclude := ['customer_id'])
    """

@overload
def association_rules(
    source: SourceLike,
    basket: str | None = None,
    item: str | None = None,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_confidence: float = 0.5,
    min_lift: float | None = None,
    max_length: int | None = None,
    max_consequent: int = 1,
    must_contain: Iterable[object] | None = None,
    antecedent_in: Iterable[object] | None = None,
    consequent_in: Iterable[object] | None = None,
    drop_redundant: bool = False,
    top: int | None = None,
    method: Literal['auto', 'apriori', 'eclat'] = 'auto',
    max_results: int = 10000000,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Find rules of the form "baskets with these items also hold those".

    Baskets and missing values are read as in `frequent_itemsets`. Thresholds are inclusive. A rule's
    length and support count the items of both its sides, and neither side is empty.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        basket: The column that says which basket a row belongs to. Without it, each row is a basket.
        item: The column of items, or a LIST column of them. Without it, a row's items are the names of
            its true BOOLEAN columns, and `column=value` for its other categorical columns.
        min_support: The least share of all baskets that must hold a pattern. Unless this or `min_count`
            is given, a pattern needs a share of 0.01 and 5 baskets.
        min_count: The least number of baskets that must hold a pattern; replaces `min_support`.
        min_confidence: The least confidence of a rule.
        min_lift: The least lift of a rule.
        max_length: The most items in a pattern.
        max_consequent: The most items in a consequent.
        must_contain: Items that every pattern must hold, all of them.
        antecedent_in: The only items that an antecedent may hold.
        consequent_in: The only items that a consequent may hold.
        drop_redundant: Leaves out a rule if it is at least as confident with only a part of its
            antecedent.
        top: Returns only this many rows, the first in the result's order, per group.
        method: `eclat` searches in memory; `apriori` counts level by level in SQL, and can spill;
            `auto` takes `eclat` while the baskets fit, and `apriori` in a warehouse. The rows are the
            same.
        max_results: A larger result is refused, never cut short.
        columns: Without `item`: the columns that give items. By default, all categorical ones.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        group_by: Gives one result per group, with these columns first.

    Returns:
        `antecedent` and `consequent` (sorted lists A and C), `count` (baskets with both), and:

        - `support`: P(A and C)
        - `confidence`: P(C given A)
        - `lift`: confidence / P(C)
        - `leverage`: support - P(A) P(C)
        - `conviction`: (1 - P(C)) / (1 - confidence); infinite if the rule never fails, NULL if C is
          in every basket
        - `kulczynski`: the mean of P(C given A) and P(A given C)
        - `imbalance_ratio`: abs(P(A) - P(C)) / P(A or C)
        - `p_value`: Fisher's exact test, one-sided, not corrected for the number of rules

        Rows are ordered by `lift DESC, confidence DESC, count DESC`, then by the length and the items
        of the antecedent, and of the consequent.

    Example:
        FROM dbmine.association_rules('orders', 'order_id', 'product', min_confidence := 0.6)
    """
@overload
def association_rules(
    source: SourceLike | WarehouseTable,
    basket: str | None = None,
    item: str | None = None,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_confidence: float = 0.5,
    min_lift: float | None = None,
    max_length: int | None = None,
    max_consequent: int = 1,
    must_contain: Iterable[object] | None = None,
    antecedent_in: Iterable[object] | None = None,
    consequent_in: Iterable[object] | None = None,
    drop_redundant: bool = False,
    top: int | None = None,
    method: Literal['auto', 'apriori', 'eclat'] = 'auto',
    max_results: int = 10000000,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

@overload
def frequent_itemsets(
    source: SourceLike,
    basket: str | None = None,
    item: str | None = None,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    max_length: int | None = None,
    kind: Literal['all', 'closed', 'maximal'] = 'all',
    must_contain: Iterable[object] | None = None,
    top: int | None = None,
    method: Literal['auto', 'apriori', 'eclat'] = 'auto',
    max_results: int = 10000000,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Find the sets of items that many baskets hold.

    An item counts once in a basket, however often it occurs there. A missing item is no item, but
    its basket still counts. An item whose basket is missing is an error.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        basket: The column that says which basket a row belongs to. Without it, each row is a basket.
        item: The column of items, or a LIST column of them. Without it, a row's items are the names of
            its true BOOLEAN columns, and `column=value` for its other categorical columns.
        min_support: The least share of all baskets that must hold a pattern. Unless this or `min_count`
            is given, a pattern needs a share of 0.01 and 5 baskets.
        min_count: The least number of baskets that must hold a pattern; replaces `min_support`.
        max_length: The most items in a pattern.
        kind: `closed` keeps the itemsets that have no superset with the same count, and `maximal` those
            that have no frequent superset, even one longer than `max_length`.
        must_contain: Items that every pattern must hold, all of them.
        top: Returns only this many rows, the first in the result's order, per group.
        method: `eclat` searches in memory; `apriori` counts level by level in SQL, and can spill;
            `auto` takes `eclat` while the baskets fit, and `apriori` in a warehouse. The rows are the
            same.
        max_results: A larger result is refused, never cut short.
        columns: Without `item`: the columns that give items. By default, all categorical ones.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        group_by: Gives one result per group, with these columns first.

    Returns:
        `items` (a sorted list), `length`, `count` and `support` (`count` over all baskets), ordered
        by `count DESC, length, items`.

    Example:
        FROM dbmine.frequent_itemsets('orders', 'order_id', 'product', min_support := 0.05)
    """
@overload
def frequent_itemsets(
    source: SourceLike | WarehouseTable,
    basket: str | None = None,
    item: str | None = None,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    max_length: int | None = None,
    kind: Literal['all', 'closed', 'maximal'] = 'all',
    must_contain: Iterable[object] | None = None,
    top: int | None = None,
    method: Literal['auto', 'apriori', 'eclat'] = 'auto',
    max_results: int = 10000000,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

def read_baskets(
    path: str | PathLike[str],
    delimiter: str | None = None,
    encoding: str | None = None,
    *,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Read a file that has one basket a line and no header.

    Items are trimmed, and may stand in double quotes as in CSV, within a line. Empty fields and blank lines are
    no items and no baskets.

    Arguments:
        path: A text file, or a glob of them, with one basket a line. It may be compressed.
        delimiter: The character between items; a space stands for any run of blanks. By default,
            whichever of tab, semicolon, comma and `|` parts items on the most lines. A space wins where
            more lines are numbers and blanks alone, and where none of them occurs, unless the file is a
            .csv or .tsv.
        encoding: The file's encoding, if it is neither UTF-8 nor UTF-16 with a BOM. In SQL `utf-16` or
            `latin-1`; from Python and the command line any that Python knows, such as `windows-1252`.

    Returns:
        `basket` (counted from 1) and `item` (text), in the order of the file.

    Example:
        FROM dbmine.read_baskets('baskets.txt')
    """

def recommend(
    rules: SourceLike,
    source: SourceLike,
    basket: str | None = None,
    item: str | None = None,
    *,
    top: int = 5,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Suggest items that each basket lacks, from the rules whose antecedent it holds.

    An item is suggested once, by its best rule: the most confident, then the one with the highest lift,
    then the shortest and the first in sort order. Items rank by confidence, lift and then their own
    order. A basket that no rule fits has no row. Missing values are read as in `frequent_itemsets`.

    Arguments:
        rules: A result of `association_rules`, given like any source.
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        basket: The column that says which basket a row belongs to. Without it, each row is a basket.
        item: The column of items, or a LIST column of them. Without it, a row's items are the names of
            its true BOOLEAN columns, and `column=value` for its other categorical columns.
        top: The most items to suggest for a basket.
        columns: Without `item`: the columns that give items. By default, all categorical ones.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        group_by: Columns that send a basket to its group's rules. By default, those of `rules` before
            `antecedent`.

    Returns:
        The basket (its column, or `basket`, the row's number from 1), `rank` (from 1), `item`,
        `confidence`, `lift` and `because` (the rule's antecedent), ordered by basket and rank.

    Example:
        WITH rules AS (FROM dbmine.association_rules('orders', 'order_id', 'product'))
        FROM dbmine.recommend('rules', 'orders', 'order_id', 'product', top := 3)
    """

def concept_hierarchy(
    source: SourceLike,
    columns: Iterable[str] | None = None,
    *,
    depth: int = 2,
    trim: float = 0.05,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Order categorical columns from general to specific, and cut numeric ones into nested round intervals.

    The categorical columns form one hierarchy: the fewer distinct values, the higher, as in country, city, street.
    Ties keep the order of the columns. Counts alone decide, so weekday comes above year.

    Each numeric column gets a hierarchy by the 3-4-5 rule. The range without the `trim` at each end is rounded
    outwards at the leading digit of its width. A range of 3, 6 or 9 such units is cut in three, one of 7 as 2-3-2,
    one of 2, 4 or 8 in four, and one of 1, 5 or 10 in five. An end interval then shrinks to the least or greatest
    value, or another is added to reach it, its width rounded up to one digit. Each level cuts the one above by the
    same rule. An interval holds its `lower` edge, and the last of a level its `upper` edge too.

    Missing and infinite values are not counted. A constant number has one interval, and a column without values has
    no row. Dates have no round numbers, and are used only as `categorical`.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        columns: The columns to use. By default, all that suit.
        depth: How many levels of intervals a numeric column gets.
        trim: The share at each end that does not shape the top intervals.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        group_by: Gives one result per group, with these columns first.

    Returns:
        A row per categorical column from the top down, then a row per interval by column, level and edge:
        `column_name`, `level` (1 is the most general), `concept` (the column's name, or the interval as text),
        `parent` (the concept above), `lower`, `upper`, `count` and `distinct_count`.

    Example:
        FROM dbmine.concept_hierarchy('customers', ['region', 'plan', 'income'])
    """

@overload
def discretize(
    source: SourceLike,
    method: Literal['width', 'frequency', 'kmeans', 'entropy', 'chimerge'] = 'width',
    *,
    bins: int | None = None,
    target: str | None = None,
    labels: Literal['interval', 'index'] = 'interval',
    output: Literal['rows', 'bins'] = 'rows',
    significance: float | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    fit_on: SourceLike | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Replace numbers by the bins that they fall in.

    - `width`: equal widths from the least value to the greatest, worked out in exact decimals
    - `frequency`: from the left, each bin takes as near an equal share of the remaining rows as it can
      without parting equal values, and begins at its least value
    - `kmeans`: the least sum of squares within bins. Up to 4,096 different values that is the optimum.
      Beyond, the optimum over narrow cells of values is refined until each value is nearest its own bin's mean.
    - `entropy`: splits in two at the greatest gain about `target`, the lowest of equals, for as long as a split
      passes Fayyad and Irani's MDL test. Under a limit of `bins`, the splits that gain most come first.
    - `chimerge`: merges the neighbours of least chi-square, the leftmost of equals, until all differ at the
      level `significance` and at most `bins` are left. It holds a column's different values in memory.

    The last three cut midway between two values. Ties may leave fewer bins, and a constant column has one.
    Bins are closed on the left and count from 0. The end bins are open, as in `0: [-inf, 20)`, and take
    infinities and values beyond those of `fit_on`. A label starts with its padded index, so it sorts.

    Missing values stay missing. Bins come from the finite values, as doubles, of the rows that have a class
    if one is needed. Dates and timestamps are labelled as such.

    In a warehouse, `kmeans` and `chimerge` take columns of up to 10,000 different values in each group.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        method: How to find the bins; see above.
        bins: The most bins to make. By default 5, and for `entropy` no limit.
        target: The column of classes that guides `entropy` and `chimerge`.
        labels: Text such as `1: [20, 35)`, or the bin's number.
        output: The source's rows, or a row for each bin.
        significance: For `chimerge`: the level at which neighbours differ. By default, 0.05.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        fit_on: Takes the statistics from this source instead, so that test rows never leak in.
        group_by: Gives one result per group, with these columns first.

    Returns:
        Every row of the source, in order, with the chosen columns as VARCHAR or, for indexes, INTEGER.
        With `output := 'bins'`: `column_name`, `bin`, `label`, `lower`, `upper`, `count` and `mean` of the rows
        that were fitted, by column and bin. The outer edges are the least and greatest finite value, times
        are in seconds since 1970, and a column without a finite value has no row.

    Example:
        FROM dbmine.discretize('customers', 'frequency', bins := 4, columns := ['age', 'income'])
    """
@overload
def discretize(
    source: SourceLike | WarehouseTable,
    method: Literal['width', 'frequency', 'kmeans', 'entropy', 'chimerge'] = 'width',
    *,
    bins: int | None = None,
    target: str | None = None,
    labels: Literal['interval', 'index'] = 'interval',
    output: Literal['rows', 'bins'] = 'rows',
    significance: float | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    fit_on: SourceLike | WarehouseTable | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

def fourier(
    source: SourceLike,
    keep: int | None = None,
    *,
    fraction: float | None = None,
    order_by: Iterable[str] | None = None,
    along: Literal['column', 'row'] = 'column',
    output: Literal['rows', 'coefficients'] = 'rows',
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Compress series, or find their cycles, by keeping their largest Fourier coefficients.

    Each numeric column is a series of evenly spaced values, one per group; or with `along := 'row'`, each row is.
    A series of any length n has a coefficient, the sum of x(t) exp(-2 pi i k t / n), for each frequency k from 0
    to n / 2, as in numpy's `rfft`. Those of largest magnitude are kept; of equal ones, the lower frequency.

    Missing values are bridged by straight lines for the transform, and stay missing. An infinity is an error.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        keep: How many coefficients to keep in each series, at most.
        fraction: The share of coefficients to keep instead, rounded up. By default, 0.1.
        order_by: Columns that put a series in order, with NULL last and ties by a hash of the values.
            By default, the source's.
        along: Whether a series runs down each chosen column, or across them in a row.
        output: The rebuilt rows, or the coefficients that were kept.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.

    Returns:
        Every row of the source, in order, with the chosen columns rebuilt as DOUBLE. With `output := 'coefficients'`,
        each series' kept ones, largest first: `column_name` (or `row_index`, from 0), `frequency` (k), `period`
        (n / k; NULL for the mean), `amplitude`, `phase`, `real` and `imaginary`. The rebuilt value at step t, from 0,
        is the sum of amplitude x cos(2 pi k t / n + phase).

    Example:
        FROM dbmine.fourier('customers', 20, columns := ['spend'], order_by := ['customer_id'])
    """

@overload
def impute(
    source: SourceLike,
    method: Literal['mean', 'median', 'mode', 'constant', 'model'] = 'mean',
    *,
    value: object | None = None,
    constants: Mapping[str, object] | None = None,
    predictors: Iterable[str] | None = None,
    classifier: object | None = None,
    regressor: object | None = None,
    rounds: int | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    fit_on: SourceLike | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Fill in missing values, which are NULL and NaN.

    - `mean`, `median`: that of the finite values for numbers, dates and timestamps, and the mode for categories
    - `mode`: the most frequent value of every column. Of several, the least; text and ENUMs compare by code point.
    - `constant`: `value`. By default a number goes to the numeric columns, an ISO date to dates and timestamps,
      true or false to BOOLEANs, and other text to the text columns and the ENUMs that have it.
    - `model`: the most probable value, given the row's other columns

    For `model`, gaps start at the mean or mode. In each round, column by column, a model is fitted on the rows that
    have the value, with the latest guesses in the other columns, and guesses anew. Categories get `c45`, with a
    2,000th of the rows as `min_leaf`. Numbers get `linear_regression`, with a ridge penalty below 20 rows per term.
    Models see numbers scaled to a variance of 1, and a guess stays within the range of the known values. Identifiers
    and text of over 1,000 values are no predictors. The mean or mode stands in for them, for a column with values in
    fewer than three rows, and where no predictor varies. Name in `exclude` a column that you will later predict, or
    the guesses give it away.

    With `group_by`, a gap gets the statistic of its own group, such as the mean of its class. It stays NULL where
    the column, the group or `fit_on` has no value to go by.

    Present values never change, and neither do types, except to make room for a mean, a median or a constant with
    more decimals: integers become DOUBLE, and a DECIMAL gains up to six places. An integer beyond 2^53 is then an
    error. Name ids in `exclude` to keep them as they are, or in `categorical`. A DATE gets the nearest day.

    In a warehouse there is no `model`, and lists, structs, maps and BLOBs cannot be filled.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        method: What fills a gap; see above.
        value: For `constant`: what fills the gaps.
        constants: Values for single columns, whatever the method: `{region: 'unknown', age: 0}`.
        predictors: For `model`: the columns to go by. By default, all but identifiers and those in
            `exclude`.
        classifier: For `model`: the learner for categories, or `{algorithm: 'c45', min_leaf: 20}` with
            options.
        regressor: For `model`: the same for numbers.
        rounds: For `model`: how often each gap is guessed. By default, 3.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        fit_on: Takes the statistics from this source instead, so that test rows never leak in.
        group_by: Gives one result per group, with these columns first.

    Returns:
        Every row of the source, in order, with the gaps of the chosen columns filled.

    Example:
        FROM dbmine.impute('customers', columns := ['age', 'income', 'region'])
    """
@overload
def impute(
    source: SourceLike | WarehouseTable,
    method: Literal['mean', 'median', 'mode', 'constant', 'model'] = 'mean',
    *,
    value: object | None = None,
    constants: Mapping[str, object] | None = None,
    predictors: Iterable[str] | None = None,
    classifier: object | None = None,
    regressor: object | None = None,
    rounds: int | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    fit_on: SourceLike | WarehouseTable | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

@overload
def normalize(
    source: SourceLike,
    method: Literal['zscore', 'minmax', 'decimal', 'mad', 'robust', 'log', 'log1p', 'l1', 'l2'] = 'zscore',
    *,
    lower: float | None = None,
    upper: float | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    fit_on: SourceLike | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Bring numeric columns to a common scale.

    - `zscore`: (x - mean) / the population standard deviation
    - `minmax`: from the least and greatest value to `lower` and `upper`
    - `decimal`: x / the least power of ten that is above every magnitude
    - `mad`: (x - mean) / the mean absolute deviation
    - `robust`: (x - median) / the interquartile range
    - `log`, `log1p`: ln(x) and ln(1 + x); a value that has none is an error
    - `l1`, `l2`: each row divided by its own norm over the columns

    Missing values stay missing. Statistics come from the finite values, and infinities stay infinite
    (an error for `l1` and `l2`). Where the spread or the norm is 0, nothing is divided. Values whose squares,
    sums or range leave the range of a DOUBLE, such as 1e200 or 1e-200 for `zscore`, are an error.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        method: How to scale; see above.
        lower: For `minmax`: where the least value goes. By default, 0.
        upper: For `minmax`: where the greatest value goes. By default, 1.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        fit_on: Takes the statistics from this source instead, so that test rows never leak in.
        group_by: Gives one result per group, with these columns first.

    Returns:
        Every row of the source, in order, with the chosen columns as DOUBLE.

    Example:
        FROM dbmine.normalize('customers', columns := ['age', 'income'])
    """
@overload
def normalize(
    source: SourceLike | WarehouseTable,
    method: Literal['zscore', 'minmax', 'decimal', 'mad', 'robust', 'log', 'log1p', 'l1', 'l2'] = 'zscore',
    *,
    lower: float | None = None,
    upper: float | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    fit_on: SourceLike | WarehouseTable | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

def one_hot(
    source: SourceLike,
    *,
    levels: Mapping[str, Iterable[object]] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    drop_first: bool = False,
    missing: Literal['zeros', 'null', 'column'] = 'zeros',
    unseen: Literal['zeros', 'error', 'column'] = 'zeros',
    keep: bool = False,
    fit_on: SourceLike | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Replace each categorical column by a column of 0 and 1 for each of its levels.

    A result's columns are fixed before any row is read, so the levels come from `levels`, or else from the type:
    an ENUM or BOOLEAN. By default all categorical columns are encoded, and plain text is an error. With `levels`
    or `fit_on`, the default is the columns whose levels are known. To take levels from the data, first run
    `CREATE TYPE plans AS ENUM (SELECT DISTINCT plan FROM customers WHERE plan IS NOT NULL ORDER BY 1)` and cast.

    A new column is named `<column>_<level>`. DuckDB's names ignore case, so where two would be the same, the later
    one gets a number: `wood_Oak`, `wood_oak_2`. By default, missing and unseen values give zeros throughout.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        levels: The levels of some columns, in order: `{plan: ['basic', 'plus']}`.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        drop_first: Gives the first level no column, as a regression needs.
        missing: What a missing value gives: zeros, NULLs, or a 1 in `<column>_missing`.
        unseen: What a value that is no level gives; `column` is `<column>_other`.
        keep: Keeps the encoded columns too.
        fit_on: Takes the levels from the ENUMs of this source, so that the columns match.
        prefix: Goes before the names of the added columns.

    Returns:
        Every row of the source, in order, without the encoded columns, and then a TINYINT for each level.

    Example:
        FROM dbmine.one_hot('customers', levels := {'plan': ['basic', 'plus', 'premium']})
    """

@overload
def pca(
    source: SourceLike,
    components: int = 2,
    *,
    scale: Literal['none', 'zscore'] = 'none',
    output: Literal['rows', 'components'] = 'rows',
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    fit_on: SourceLike | None = None,
    group_by: Iterable[str] | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Project numeric columns on the directions in which they vary most: principal component analysis.

    Columns are centred but by default not scaled, as in scikit-learn; where their units differ, use
    `scale := 'zscore'`. Dates and timestamps count seconds, and infinite ones are missing. The components are the
    unit eigenvectors of the sample covariance matrix, by descending variance, and a row's score is the sum
    of its centred values times their loadings. A component's largest loading is positive, or the first
    column's among equally large ones. Components of equal variance are defined only up to a rotation among
    themselves.

    A missing value stands at its column's mean, in the fit and in the scores, so every row gets scores.
    The fit treats an infinite value likewise, but to score its row is an error. A constant or empty column
    has the loading 0. Where the rows span too few dimensions, the remaining components have variance,
    loadings and scores of 0; `variance_ratio` is NULL if nothing varies.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        components: How many to keep; at most the number of columns.
        scale: `zscore` first divides each column by its population standard deviation.
        output: The rows with their scores, or the components.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        fit_on: Takes the statistics from this source instead, so that test rows never leak in.
        group_by: Gives one result per group, with these columns first.
        prefix: Goes before the names of the added columns.

    Returns:
        Every row of the source, in order, with `pc1`, `pc2`... added.
        With `output := 'components'`: `component` (from 1), `variance`, `variance_ratio` (its share of all
        columns' variance), and `loadings`, a MAP by column name.

    Example:
        FROM dbmine.pca('customers', columns := ['age', 'income', 'months', 'spend'], scale := 'zscore')
    """
@overload
def pca(
    source: SourceLike | WarehouseTable,
    components: int = 2,
    *,
    scale: Literal['none', 'zscore'] = 'none',
    output: Literal['rows', 'components'] = 'rows',
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    fit_on: SourceLike | WarehouseTable | None = None,
    group_by: Iterable[str] | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> Any: ...

def read(
    source: SourceLike,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    *,
    codes: Iterable[str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    header_line: int | None = None,
    data_line: int | None = None,
    footer_lines: int | None = None,
    decimal_mark: Literal['.', ','] | None = None,
    date_order: Literal['dmy', 'mdy'] | None = None,
    date_format: str | None = None,
    missing_markers: Iterable[str] | None = None,
    types: Mapping[str, Literal['number', 'text', 'verbatim']] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Give a source's rows as every other function reads them.

    The options from `encoding` on are for a CSV file or a sheet that cannot be read without them. Pass the result
    to another function: in SQL as a CTE, in Python as it is. On the command line every verb takes these options.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        columns: The columns to give, in this order. By default, all.
        exclude: Columns to leave out.
        codes: Columns of labels, which stay text where reading them as numbers would respell or merge
            their values.
        encoding: The file's encoding, if it is neither UTF-8 nor UTF-16 with a BOM. In SQL `utf-16` or
            `latin-1`; from Python and the command line any that Python knows, such as `windows-1252`.
        sheet: The name of a workbook's sheet, if several hold cells.
        delimiter: The character between fields; `\t` is a tab.
        header_line: The line of the column names, counted from 1. With 0 there is none, and they are
            `column0`, `column1`...
        data_line: The first line of data. By default, the one below the header.
        footer_lines: How many last lines, such as totals, are no data. Blank ones do not count.
        decimal_mark: The sign before a number's fraction.
        date_order: Whether 01/02/2024 has the day or the month first.
        date_format: One more spelling of dates or timestamps, as for `strptime`, such as `%Y%m%d`.
        missing_markers: More texts that stand for a missing value.
        types: By column: `number` drops units and makes all that is no number missing, `text` keeps
            digits as they are written, and `verbatim` keeps markers such as `NA` too.

    Returns:
        The source's rows and columns.

    Example:
        FROM dbmine.read('customers')
    """

@overload
def sample(
    source: SourceLike,
    size: int | None = None,
    *,
    fraction: float | None = None,
    replace: bool = False,
    strata: Iterable[str] | None = None,
    seed: int = 0,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Draw a random sample of an exact size.

    A `fraction` of the rows is rounded to the nearest whole number, a half upward. `strata` shares that total out by
    largest remainders, whereas `group_by` draws a whole sample from each group, so that `size` balances classes.
    A missing value is a value like any other here. To ask for more rows than there are is an error without
    `replace`, though an empty source gives an empty sample.

    The outcome follows the rows' values and `seed`, not their order or the number of threads. Equal rows are drawn
    independently. The values are hashed by DuckDB, so another column type or DuckDB version may give another sample.
    A warehouse uses its own hash. Its result has the same rows at every read, in exact sizes while the source stays
    as it was, and in about the same shares after that.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        size: How many rows to draw.
        fraction: The share of rows to draw instead; above 1 needs `replace`.
        replace: Puts each row back, so that it may be drawn again, as for a bootstrap.
        strata: Columns whose values keep their shares in the sample.
        seed: The same seed gives the same result.
        group_by: Gives one result per group, with these columns first.

    Returns:
        The drawn rows, in the source's order, each as often as it was drawn.

    Example:
        FROM dbmine.sample('customers', fraction := 0.1, strata := ['plan'])
    """
@overload
def sample(
    source: SourceLike | WarehouseTable,
    size: int | None = None,
    *,
    fraction: float | None = None,
    replace: bool = False,
    strata: Iterable[str] | None = None,
    seed: int = 0,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

def select_features(
    source: SourceLike,
    target: str,
    method: Literal['best', 'forward', 'backward', 'stepwise', 'branch_and_bound'] = 'forward',
    *,
    k: int | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Choose the few columns that together explain a target best.

    A subset's R² is the share of the target's variance that least squares on it explains; for classes,
    of their indicators' total variance. A number is one term, and a category one for each level but the
    first. With p terms, n rows and m columns to choose from, the score is 1 - (1 - R²) * max(n, m²)^(p / n).
    That ranks subsets as BIC does, more strictly where columns are many, and gives the empty one 0.
    Effects add up and numbers act linearly, so `discretize` first to find curved ones.

    - `best`: the columns that score highest alone; without `k`, all above 0
    - `forward`: adds the best next column
    - `backward`: starts with all, and drops the least useful
    - `stepwise`: as `forward`, but drops a column whenever the rest beat all subsets seen of their size
    - `branch_and_bound`: the best subset of all. It takes at most 50 columns, and refuses after a few
      seconds if too many subsets come near. Like `backward`, it needs more rows than terms.

    Of equals, steps keep the earlier column. In the score, 1 - R² is at least 1e-9, so perfect fits tie.
    Rows whose target is missing or infinite are left out. In other columns such values are one more term.
    Constant columns and identifiers are never chosen, even if fewer than `k` are left. An identifier is a category
    whose values are mostly unique or, unless `columns` names it, integers that are all different and fill
    at least half of their range. Other categories may have 2,000 levels.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        target: The column to predict: classes, or numbers unless `categorical` names it.
        method: How to search; see above.
        k: How many columns to choose. By default, as many as raise the score.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        group_by: Gives one result per group, with these columns first.

    Returns:
        `column_name`, `rank`, `score` and `r_squared` of the chosen columns, by rank; none if nothing helps.
        Each is the chosen one that adds most to those above it, and its figures are of them all together.
        With `best` they are its own.

    Example:
        FROM dbmine.select_features('customers', 'churned', k := 3)
    """

def smooth(
    source: SourceLike,
    method: Literal['mean', 'median', 'boundary', 'regression'] = 'mean',
    *,
    bins: int | None = None,
    binning: Literal['width', 'frequency', 'kmeans', 'entropy', 'chimerge'] = 'frequency',
    target: str | None = None,
    significance: float | None = None,
    against: str | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    fit_on: SourceLike | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Take the noise out of numeric columns, by bins or by regression.

    - `mean`, `median`: those of the value's bin
    - `boundary`: the nearer of the least and greatest value in its bin, and the least if both are as near
    - `regression`: the height of the column's least-squares line against the column `against`.
      The line is flat if that is constant.

    Missing values stay missing. Bins and lines come from the finite values, and infinities stay infinite.
    Values beyond those of `fit_on` belong to the end bins. A value is kept as it is if `fit_on` had none
    in its bin, or if `against` is missing or infinite in its row.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        method: What replaces a value.
        bins: The most bins to make. By default 5, and for `entropy` no limit.
        binning: How to find the bins, as in `discretize`.
        target: The column of classes that guides `entropy` and `chimerge`.
        significance: For `chimerge`: the level at which neighbours differ. By default, 0.05.
        against: For `regression`: the column, such as a time, that the lines follow.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        fit_on: Takes the statistics from this source instead, so that test rows never leak in.
        group_by: Gives one result per group, with these columns first.

    Returns:
        Every row of the source, in order, with the chosen columns as DOUBLE, or dates and times as timestamps.

    Example:
        FROM dbmine.smooth('customers', 'median', bins := 10, columns := ['income', 'spend'])
    """

@overload
def split(
    source: SourceLike,
    test_fraction: float | None = None,
    *,
    validation_fraction: float | None = None,
    folds: int | None = None,
    strata: Iterable[str] | None = None,
    keep_together: Iterable[str] | None = None,
    seed: int = 0,
    group_by: Iterable[str] | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Mark each row at random for training, validation or testing, or with its fold.

    Sizes are exact: a fraction of the rows is rounded to the nearest whole number, a half upward, and folds differ
    by at most one row. `strata` leaves these totals as they are, and shares each out by largest remainders.
    With `keep_together`, sizes count its different values instead of rows, and each of those belongs to the stratum
    of most of its rows. A missing value is a value like any other here. Each group of `group_by` is split alone.

    The outcome follows the rows' values and `seed`, not their order or the number of threads. Equal rows are drawn
    independently. The values are hashed by DuckDB, so another column type or DuckDB version may give another split.
    A warehouse uses its own hash. Its result has the same rows at every read, in exact sizes while the source stays
    as it was, and in about the same shares after that.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        test_fraction: The share of rows in the test part. By default, 0.3.
        validation_fraction: The share of all rows in the validation part.
        folds: Makes this many folds instead of parts.
        strata: Columns whose values get the same shares in every part or fold.
        keep_together: Rows that are equal in these columns are never separated.
        seed: The same seed gives the same result.
        group_by: Gives one result per group, with these columns first.
        prefix: Goes before the names of the added columns.

    Returns:
        Every row of the source, in order, with `part` ('train', 'validation' or 'test'), or with `fold`, from 0.

    Example:
        FROM dbmine.split('customers', test_fraction := 0.25, strata := ['churned'])
    """
@overload
def split(
    source: SourceLike | WarehouseTable,
    test_fraction: float | None = None,
    *,
    validation_fraction: float | None = None,
    folds: int | None = None,
    strata: Iterable[str] | None = None,
    keep_together: Iterable[str] | None = None,
    seed: int = 0,
    group_by: Iterable[str] | None = None,
    prefix: str = '',
    con: DuckDBPyConnection | None = None,
) -> Any: ...

def wavelet(
    source: SourceLike,
    keep: int | None = None,
    *,
    method: Literal['haar', 'daubechies4'] = 'haar',
    fraction: float | None = None,
    order_by: Iterable[str] | None = None,
    along: Literal['column', 'row'] = 'column',
    output: Literal['rows', 'coefficients'] = 'rows',
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Compress or denoise series by keeping their largest wavelet coefficients.

    Each numeric column is a series of evenly spaced values, one per group; or with `along := 'row'`, each row is.
    It is halved again and again into smooth values and details, with orthonormal weights, until one value is left.
    Any length will do: a series wraps around, and an odd one repeats its last value, as in PyWavelets' mode
    `periodization`. The coefficients of largest magnitude are kept; of equal ones, the coarser and then the earlier.

    Missing values are bridged by straight lines for the transform, and stay missing. An infinity is an error.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        keep: How many coefficients to keep in each series, at most.
        method: The wavelet: steps, or Daubechies' with four weights (PyWavelets' db2).
        fraction: The share of coefficients to keep instead, rounded up. By default, 0.1.
        order_by: Columns that put a series in order, with NULL last and ties by a hash of the values.
            By default, the source's.
        along: Whether a series runs down each chosen column, or across them in a row.
        output: The rebuilt rows, or the coefficients that were kept.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.

    Returns:
        Every row of the source, in order, with the chosen columns rebuilt as DOUBLE. With `output := 'coefficients'`,
        each series' kept ones, largest first: `column_name` (or `row_index`, from 0), `level` (0 is the last smooth
        value, 1 the coarsest detail), `position` (from 0 within the level) and `coefficient`.

    Example:
        FROM dbmine.wavelet('customers', 20, columns := ['spend'], order_by := ['customer_id'])
    """

@overload
def anova(
    source: SourceLike,
    response: str,
    factor: str,
    *,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Test whether a column's mean differs between the levels of another: one-way analysis of variance.

    The test uses the `n` rows that have a finite response and a level. For k levels, `f_statistic` is
    (ss_between / (k - 1)) / (ss_within / (n - k)), which assumes equal variances. `eta_squared` is the share
    of the sum of squares that lies between the levels. Dates and timestamps count seconds.

    `f_statistic` and `p_value` are NULL with a single level, a single row in each level, or a constant
    response. If the response varies only between the levels, they are infinity and 0.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        response: The numeric column whose means are compared.
        factor: The column whose values are the levels. Numbers count as categories.
        group_by: Gives one result per group, with these columns first.

    Returns:
        `f_statistic`, `df_between`, `df_within`, `p_value`, `n`, `ss_between`, `ss_within`, `eta_squared`:
        one row, or none if no row is usable.

    Example:
        FROM dbmine.anova('customers', 'spend', 'plan')
    """
@overload
def anova(
    source: SourceLike | WarehouseTable,
    response: str,
    factor: str,
    *,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

def audit(
    source: SourceLike,
    *,
    unique_columns: Iterable[str] | None = None,
    not_null: Iterable[str] | None = None,
    consecutive: Iterable[str] | None = None,
    min_correlation: float = 0.999,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Find broken rules, disguised missing values, variant spellings, duplicate rows and redundant columns.

    The findings, and what `count` counts:

    - `not_unique`: the rows that repeat a value. Missing values repeat nothing.
    - `null`: the rows with NULL or NaN.
    - `not_consecutive`: the values that are skipped between the least and the greatest.
    - `disguised_missing`: the rows with blank text or a marker such as `N/A`, `?` or `unknown`, or with a code
      that lies apart at one end of the column: 0, -1, nines such as 999 or -99, or a date such as 1900-01-01.
      A zero must also be in fewer than half the rows.
    - `variant_spelling`: the rows that differ from a more frequent spelling only in case, accents, spaces or
      punctuation between words. Among at most 200 values, also a word that is one keystroke from another that is
      20 times as frequent.
    - `redundant`: the rows of a column that is empty or constant, is a copy or a one-to-one recoding of an earlier
      one, or correlates with another that has a value wherever it has. Relations need 10 values. Two keys
      are no recoding of each other, even if some rows are repeated.
    - `duplicate_rows`: the rows that repeat another in all audited columns. Exclude a key to look past it.

    Disguised values and spellings are suspicions for a person to judge. A column that a rule names is always audited.
    Spellings are compared in memory, so exclude a column of free text that is larger than `memory_limit`.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        unique_columns: Columns that may each hold no value twice.
        not_null: Columns that may have no missing value.
        consecutive: Columns of whole numbers or dates that may skip or repeat none.
        min_correlation: From where a numeric column is redundant.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        group_by: Gives one result per group, with these columns first.

    Returns:
        A row per finding, by column and then in the order above, and none for a clean table: `column_name` (NULL
        for `duplicate_rows`), `finding`, `count`, `examples` and `detail` (a sentence). The examples are up to five
        values as text, the most frequent or else the least, or the name of the column that makes this one redundant.

    Example:
        FROM dbmine.audit('customers', unique_columns := ['customer_id'], not_null := ['age', 'income'])
    """

@overload
def chi_square(
    source: SourceLike,
    x: str | None = None,
    y: str | None = None,
    *,
    yates: bool = False,
    output: Literal['tests', 'cells'] = 'tests',
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Test pairs of categorical columns for independence.

    Without `x` and `y`, all pairs are tested; with one of them, that column against each other one.
    A numeric column counts as categorical if `x`, `y` or `categorical` names it. A pair uses the `n` rows
    in which neither value is missing, and the values that occur in those rows.

    `statistic` is Pearson's sum of (observed - expected)^2 / expected, and `df` is (r - 1)(c - 1) for r by c
    values. `cramers_v` is sqrt(statistic / (n * (min(r, c) - 1))), always without Yates's correction.
    Distrust `p_value` where `min_expected`, the least expected count, is under about 5. With a constant
    column the statistic and `df` are 0, `p_value` is 1 and `cramers_v` is NULL; without rows all measures are NULL.

    A cell's `residual` is (observed - expected) / sqrt(expected). `adjusted_residual` divides that by
    sqrt((1 - x_value's share of the rows) * (1 - y_value's share)), which makes it about standard normal.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        x: One column of the pair. By default, each categorical column in turn.
        y: The other one, likewise.
        yates: For 2 x 2 tables: brings each |observed - expected| up to 0.5 nearer to 0.
        output: A row per pair of columns, or per pair of values.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        group_by: Gives one result per group, with these columns first.

    Returns:
        `x`, `y`, `n`, `statistic`, `df`, `p_value`, `cramers_v`, `min_expected`, in the order of the columns.
        With `output := 'cells'`: `x`, `y`, `x_value`, `y_value`, `observed`, `expected`, `residual`,
        `adjusted_residual`, empty cells included; numbers ascend by size, and other values by their text.
        The values of a column that `x` or `y` names keep their type, and the others are text.

    Example:
        FROM dbmine.chi_square('customers', columns := ['plan', 'region', 'churned'])
    """
@overload
def chi_square(
    source: SourceLike | WarehouseTable,
    x: str | None = None,
    y: str | None = None,
    *,
    yates: bool = False,
    output: Literal['tests', 'cells'] = 'tests',
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

@overload
def correlation(
    source: SourceLike,
    method: Literal['pearson', 'spearman'] = 'pearson',
    *,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Measure how each pair of numeric columns varies together.

    A pair uses the `n` rows in which both columns are finite, as pandas does: missing and infinite values
    are left out. `spearman` ranks those rows, gives tied values their average rank, and goes on as
    `pearson` does, so its `covariance` is that of the ranks. Values are read as DOUBLE, and dates and
    timestamps as seconds.

    `covariance` divides by n - 1. `p_value` is two-sided, from t = r * sqrt((n - 2) / (1 - r^2)) with
    n - 2 degrees of freedom. What is undefined is NULL: the covariance of fewer than two rows, the
    correlation with a column that is constant in the pair's rows, and the p-value of fewer than three.
    Deviations must have a square: beyond about 1e150 is an error, and under 1e-150 they lose digits or vanish.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        method: Correlates the values, or their ranks.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.

    Returns:
        `x`, `y`, `n`, `covariance`, `correlation`, `p_value`: a row per pair, in the order of the columns.

    Example:
        FROM dbmine.correlation('customers', exclude := ['customer_id'])
    """
@overload
def correlation(
    source: SourceLike | WarehouseTable,
    method: Literal['pearson', 'spearman'] = 'pearson',
    *,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

def distances(
    source: SourceLike,
    id: str,
    metric: Literal['euclidean', 'manhattan', 'chebyshev', 'minkowski', 'cosine', 'tanimoto', 'matching', 'jaccard', 'mixed'] | None = None,
    *,
    p: float | None = None,
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    categorical: Iterable[str] | None = None,
    ordinal: Iterable[str] | None = None,
    asymmetric_binary: Iterable[str] | None = None,
    ratio: Iterable[str] | None = None,
    column_weights: Mapping[str, float] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    max_results: int = 100000000,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Measure how far apart every two rows are: the dissimilarity matrix.

    Numbers keep their units unless `scale` is given or the metric is `mixed`. Two rows are compared on the
    columns that both have, and `distance` is NULL if there is none.

    n rows make n (n - 1) / 2 pairs, which are measured as they are read, and never held.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        id: The column that names the rows. Within a group, each needs a value of its own.
        metric: The distance. By default `euclidean` if all columns are numbers, and else `mixed`.
        p: The power of `minkowski`.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        categorical: Numeric columns to treat as categories.
        ordinal: ENUMs or numbers of which only the order counts.
        asymmetric_binary: For `mixed`: flags in which a shared false or 0 is no likeness.
        ratio: Numbers above 0 that are compared by their logarithms.
        column_weights: Others than 1, as in `{age: 2}`.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.
        max_results: More pairs than this are refused before any is measured.

    Returns:
        `a`, `b`, `distance`: each pair once, with `a` the lesser id, in the order of `a` and `b`.

    Example:
        FROM dbmine.distances('customers', 'customer_id', 'mixed') WHERE distance < 0.02
    """

@overload
def gain_ratio(
    source: SourceLike,
    target: str,
    *,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Rank columns by how much they tell about a class.

    A categorical column splits the rows by its values. A numeric one splits them into x <= `threshold`
    and the rest, at the value with the greatest gain and the lowest of equals. Infinities are values
    like any other, and a threshold of times is in seconds since 1970.

    - `gain`: the fall in the entropy of the class, in bits
    - `split_info`: the entropy of the branches' sizes
    - `gain_ratio`: `gain` / `split_info`, or 0 where nothing is split
    - `gini`: the Gini impurity that is left, as the branches' mean weighted by their sizes

    Rows without a class are left out. Missing values count as in C4.5: the gain among the known values
    is multiplied by their share, and the missing ones are one more branch in `split_info`.
    `gini` is of the known values, and NULL without any. A constant column has no gain and no threshold.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        target: The column of classes. Each different value is one, whatever its type.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        group_by: Gives one result per group, with these columns first.

    Returns:
        `column_name`, `gain`, `split_info`, `gain_ratio`, `gini` and `threshold`, from the greatest ratio down,
        and equals in the columns' order. There are no rows if none has a class.

    Example:
        FROM dbmine.gain_ratio('customers', 'churned', exclude := ['customer_id'])
    """
@overload
def gain_ratio(
    source: SourceLike | WarehouseTable,
    target: str,
    *,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

@overload
def histogram(
    source: SourceLike,
    x: str,
    *,
    bins: int = 10,
    method: Literal['width', 'frequency'] = 'width',
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Count a column's values in bins.

    - `width`: bins of equal width from the least value to the greatest, the empty ones too
    - `frequency`: bins of nearly equal counts. Equal values are never parted, so there may be fewer.

    These are the bins of `discretize`: each holds its `lower` edge, and the last one its `upper` edge too.
    Those of a DATE fall on whole days, so it has no more bins than days.
    Each group has edges of its own. A constant column has one bin, and a column without values has none.
    Infinities count in the end bins, but edges and means come from the finite values.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        x: The column of numbers, dates or timestamps.
        bins: How many bins.
        method: What the bins have in common; see above.
        group_by: Gives one result per group, with these columns first.

    Returns:
        A row per bin, in order: `bin` (from 0), `lower`, `upper`, `count`, `mean` (NULL for an empty bin),
        `share` (of the values that are present) and `missing` (the rows with NULL or NaN, which are in no bin).
        For dates and timestamps, the edges and the mean are timestamps.

    Example:
        FROM dbmine.histogram('customers', 'income', bins := 5)
    """
@overload
def histogram(
    source: SourceLike | WarehouseTable,
    x: str,
    *,
    bins: int = 10,
    method: Literal['width', 'frequency'] = 'width',
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...

def neighbors(
    source: SourceLike,
    id: str,
    k: int = 5,
    other: SourceLike | None = None,
    *,
    metric: Literal['euclidean', 'manhattan', 'chebyshev', 'minkowski', 'cosine', 'tanimoto', 'matching', 'jaccard', 'mixed'] | None = None,
    p: float | None = None,
    scale: Literal['zscore', 'mad', 'minmax', 'none'] | None = None,
    categorical: Iterable[str] | None = None,
    ordinal: Iterable[str] | None = None,
    asymmetric_binary: Iterable[str] | None = None,
    ratio: Iterable[str] | None = None,
    column_weights: Mapping[str, float] | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Find each row's nearest rows, exactly.

    Numbers keep their units unless `scale` is given or the metric is `mixed`. A row is not its own neighbour,
    but its duplicates are. Of equally near rows, the one with the lesser id comes first. A row that shares no
    column with any other gets one row of NULLs.

    The time grows as n log n with few columns, and up to n² with many. Memory grows as n k.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        id: The column that names the rows. Within a group, each needs a value of its own.
        k: How many neighbours each row gets, if there are so many.
        other: Finds the neighbours in this source, which has the same id and columns, and gives the
            scale.
        metric: The distance. By default `euclidean` if all columns are numbers, and else `mixed`.
        p: The power of `minkowski`.
        scale: Divides each number by its column's standard deviation, mean absolute deviation or range.
            [Clusters and outliers](../clusters.md#distance) has the default.
        categorical: Numeric columns to treat as categories.
        ordinal: ENUMs or numbers of which only the order counts.
        asymmetric_binary: For `mixed`: flags in which a shared false or 0 is no likeness.
        ratio: Numbers above 0 that are compared by their logarithms.
        column_weights: Others than 1, as in `{age: 2}`.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        group_by: Gives one result per group, with these columns first.

    Returns:
        `a`, its neighbour `b`, `distance`, and `rank` from 1, in the order of `a` and `rank`.

    Example:
        FROM dbmine.neighbors('customers', 'customer_id', k := 3)
    """

@overload
def profile(
    source: SourceLike,
    *,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Describe every column: its counts, centre, spread and shape, all exactly.

    - `count` is of the values that are present, and `missing` of NULL and NaN.
    - `stddev` is the sample's. Quartiles are interpolated, as by `quantile_cont`. `skewness` is the adjusted
      Fisher-Pearson coefficient, as in pandas; it needs three values that are not all equal.
    - `outliers` counts the values more than 1.5 interquartile ranges beyond a quartile.
    - `mode` is the most frequent value, and the least of several. Text is ordered by code point.
    - Infinities are values, and outliers. The mean, spread, quartiles and skewness come from the finite ones.
    - Dates and timestamps count seconds since 1970. `min_text`, `max_text` and `mode` spell them out, and keep
      all digits of numbers that a DOUBLE rounds.
    - Lists, structs and other types are compared as their text, which a warehouse spells in its own way.

    What does not apply, or has too few values, is NULL. Counting text spills to disk, but only so far: if a column
    of unique text runs out of memory, exclude it or raise `memory_limit`.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        group_by: Gives one result per group, with these columns first.

    Returns:
        A row per column, in the order of the source or of `columns`: `column_name`, `kind` ('numeric',
        'categorical', 'list' or 'other'), `count`, `missing`, `distinct_count`, `mean`, `stddev`, `min`, `q1`,
        `median`, `q3`, `max`, `mode` (as text), `skewness`, `outliers`, `infinite`, `mode_count`, `min_text`,
        `max_text` and `column_type`.

    Example:
        FROM dbmine.profile('customers')
    """
@overload
def profile(
    source: SourceLike | WarehouseTable,
    *,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> Any: ...
