"""The two estimators. scikit-learn reads their parameters from the signatures, so each lists them all."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.metadata_routing import UNUSED

from . import _c
from ._base import BaseDecisionTree
from ._explain import answered
from ._labels import as_target
from ._model import Model
from ._native import lib


class DecisionTreeClassifier(ClassifierMixin, BaseDecisionTree):
    """A classification tree. Parameters that are not listed here have scikit-learn's meaning.

    Parameters
    ----------
    algorithm : {"cart", "id3", "c4.5", "auto"}
        "auto" chooses the settings by cross-validation, and reports `best_params_` and `best_score_`.
        A parameter that the algorithm does not read gives a warning.
    criterion : {"gini", "entropy", "log_loss"}
        The default stands for the algorithm's own: ID3 and C4.5 use entropy, and "auto" chooses.
    monotonic_cst : list of -1, 0 or 1 for each column, or a dict by column name
        For regression or two classes. It holds after pruning, shrinkage and guided growth.
    cost_matrix : array of shape (n_classes, n_classes)
        The cost of each decision, as `[true][predicted]` in the order of `classes_`. `predict` gives the
        class of least expected cost, and `predict_proba` stays true.
    max_bin : int
        ID3: the most intervals of a numeric column; 0 stops by the MDL rule.
    min_info_gain : float
        The least information gain of a split, in bits.
    shrinkage : float
        Divides each step from a parent's value to its child's by `1 + shrinkage / parent's weight`.
    guide_rows : int
        CART: for each training row, how many synthetic rows, labelled by a forest, help to choose splits.
    lookahead : int
        CART and C4.5: how many splits a node tries, judging each by the subtree that it leads to; 0 is
        greedy. With `max_depth` or `max_leaf_nodes`, 16 comes close to the best tree of that size.
    discretiser : {"bisection", "optimal", "kmeans"}
        ID3: how the intervals are found.
    confidence : float or None
        C4.5: the confidence of pessimistic pruning, up to 0.5. Lower prunes more, and None does not prune.
    subtree_raising : bool
        C4.5: whether pruning may replace a node by its largest branch.
    fold_leaves : bool
        Whether to fold sibling leaves of one class into their parent.
    categorical_features : list of indices or names, a mask, or a dict
        Columns to treat as categorical, whatever their cells suggest. A dict gives each column its levels,
        lowest first, or None if it has no order.
    n_jobs : int or None
        The most threads. None is every core, or `OMP_NUM_THREADS`. The tree does not depend on it.
    verbose : bool
        Whether `fit` shows a progress bar.
    """

    __metadata_request__predict_proba: ClassVar = {"check_input": UNUSED}

    def __init__(
        self,
        algorithm: str = "cart",
        *,
        criterion: str = "gini",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: int | float = 2,
        min_samples_leaf: int | float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: int | float | str | None = None,
        random_state: int | np.random.RandomState | None = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        monotonic_cst: Any = None,
        max_bin: int = 0,
        min_info_gain: float = 0.0,
        shrinkage: float = 0.0,
        guide_rows: int = 0,
        lookahead: int = 0,
        class_weight: Mapping[Any, float] | Sequence[Mapping[Any, float]] | str | None = None,
        discretiser: str = "bisection",
        confidence: float | None = 0.25,
        subtree_raising: bool = True,
        fold_leaves: bool = False,
        cost_matrix: Any = None,
        categorical_features: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.algorithm = algorithm
        self.criterion = criterion
        self.splitter = splitter
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.random_state = random_state
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.ccp_alpha = ccp_alpha
        self.monotonic_cst = monotonic_cst
        self.max_bin = max_bin
        self.min_info_gain = min_info_gain
        self.shrinkage = shrinkage
        self.guide_rows = guide_rows
        self.lookahead = lookahead
        self.class_weight = class_weight
        self.discretiser = discretiser
        self.confidence = confidence
        self.subtree_raising = subtree_raising
        self.fold_leaves = fold_leaves
        self.cost_matrix = cost_matrix
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.verbose = verbose

    def predict_proba(self, X: Any, check_input: bool = True) -> Any:
        """Rows by classes, in the order of `classes_`; a list of those for several outputs."""
        model, x = self._read(X)
        return model.by_output(model.probabilities(x, self.n_jobs))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows whose label it predicts, in every output."""
        model, x = self._read(X)
        predicted, labels = model.labels_of(x, self.n_jobs), model.labels
        assert labels is not None
        if model.outputs > 1:
            data = answered(model, x, y, sample_weight)
            return _c.result("double", lib.cdtree_score, model._handle_for(self.n_jobs), data.view())
        if labels.named is not None:
            with suppress(ValueError):  # scikit-learn has its own answer where no label is known.
                codes = labels.encode(as_target(y), model.class_codes)
                return float(accuracy_score(codes, predicted, sample_weight=sample_weight))
        return float(accuracy_score(y, labels.decode(predicted), sample_weight=sample_weight))

    def predict_log_proba(self, X: Any) -> Any:
        """The logarithm of `predict_proba`."""
        model, x = self._read(X)
        with np.errstate(divide="ignore"):
            return model.by_output(np.log(model.probabilities(x, self.n_jobs)))

    def cuts(self, X: Any, y: Any, sample_weight: Any = None) -> list[_c.Doubles]:
        """The rising cuts that ID3 makes in each column with these settings. It fits no tree."""
        return self._training(X, y, sample_weight).cuts()


class DecisionTreeRegressor(RegressorMixin, BaseDecisionTree):
    """A regression tree, whose parameters are as for `DecisionTreeClassifier`.

    `algorithm` is "cart" or "auto". `criterion` is "squared_error", "absolute_error", "poisson", or
    "quantile", which predicts the `quantile` of y. `max_bin` and `min_info_gain` stay 0.
    """

    def __init__(
        self,
        algorithm: str = "cart",
        *,
        criterion: str = "squared_error",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: int | float = 2,
        min_samples_leaf: int | float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: int | float | str | None = None,
        random_state: int | np.random.RandomState | None = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        monotonic_cst: Any = None,
        max_bin: int = 0,
        min_info_gain: float = 0.0,
        shrinkage: float = 0.0,
        guide_rows: int = 0,
        lookahead: int = 0,
        quantile: float = 0.5,
        categorical_features: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.algorithm = algorithm
        self.criterion = criterion
        self.splitter = splitter
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.random_state = random_state
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.ccp_alpha = ccp_alpha
        self.monotonic_cst = monotonic_cst
        self.max_bin = max_bin
        self.min_info_gain = min_info_gain
        self.shrinkage = shrinkage
        self.guide_rows = guide_rows
        self.lookahead = lookahead
        self.quantile = quantile
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.verbose = verbose


def load(path: _c.Path) -> DecisionTreeClassifier | DecisionTreeRegressor:
    """Reads a model file, whichever language saved it. Unlike pickle, it runs no code from the file."""
    model = Model.load(path)
    return (DecisionTreeRegressor if model.labels is None else DecisionTreeClassifier)._from_model(model)
