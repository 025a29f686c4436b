"""Exact, repeatable decision trees (ID3, C4.5, CART) with scikit-learn's interface."""

from ._c import VERSION
from ._estimators import DecisionTreeClassifier, DecisionTreeRegressor, load
from ._explain import plot_pruning_table
from ._export import export_graphviz, export_text, plot_tree

__version__ = VERSION
__all__ = [
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "export_graphviz",
    "export_text",
    "load",
    "plot_pruning_table",
    "plot_tree",
]
