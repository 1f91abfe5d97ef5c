"""Pictures of data and of results. The database aggregates or samples first, and a picture says if it is a sample.

Each function takes a source as dbmine's other functions do, and returns a `Picture`.
"""

from dbmine.core.errors import extra_needed

with extra_needed("plot", "plot"):
    from dbmine.plot.columns import box_plot, histogram, qq_plot
    from dbmine.plot.evaluation import confusion_matrix, importance, lift, residuals, roc
    from dbmine.plot.glyphs import pixels, stars
    from dbmine.plot.pairs import heat_map, parallel_coordinates, scatter_matrix
    from dbmine.plot.picture import Picture
    from dbmine.plot.points import clusters, outliers
    from dbmine.plot.rules import rule_network, rule_scatter
    from dbmine.plot.treemaps import treemap
    from dbmine.plot.trees import decision_tree, dendrogram

__all__ = [
    "Picture",
    "box_plot",
    "clusters",
    "confusion_matrix",
    "decision_tree",
    "dendrogram",
    "heat_map",
    "histogram",
    "importance",
    "lift",
    "outliers",
    "parallel_coordinates",
    "pixels",
    "qq_plot",
    "residuals",
    "roc",
    "rule_network",
    "rule_scatter",
    "scatter_matrix",
    "stars",
    "treemap",
]
