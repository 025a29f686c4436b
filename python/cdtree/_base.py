"""What the classifier and the regressor share."""

import inspect
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Bunch
from sklearn.utils.metadata_routing import UNUSED

from . import _c, _settings, _text
from ._explain import ExplainingMixin
from ._model import Model
from ._native import lib
from ._picture import as_html
from ._table import Features
from ._training import Training, takes_outputs
from ._tree import Tree, decision_paths

# The attributes that a fit sets, and those of them that scikit-learn's trees have too.
_SHARED = ("n_features_in_", "n_outputs_", "classes_", "n_classes_", "feature_names_in_")
_FITTED = (*_SHARED, "best_params_", "best_score_", "feature_kinds_", "unused_features_")


class BaseDecisionTree(ExplainingMixin, BaseEstimator):
    """A tree with scikit-learn's interface."""

    n_jobs: int | None
    _model: Model | None = None
    _defaults: ClassVar[dict[str, Any]]
    # scikit-learn would take `check_input` for metadata to route.
    __metadata_request__fit: ClassVar = {"check_input": UNUSED}
    __metadata_request__predict: ClassVar = {"check_input": UNUSED}

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # Read once: `get_params` inspects the signature at every call, which a small fit would notice.
        if BaseDecisionTree in cls.__bases__:
            cls._defaults = {name: item.default for name, item in inspect.signature(cls).parameters.items()}

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        X_val: Any = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
        *,
        groups: Any = None,
        check_input: bool = True,
    ) -> Self:
        """Grows a tree. A fit that fails or is interrupted leaves the previous tree in place.

        `X_val` and `y_val` prune it by reduced error; "auto" chooses its settings on them instead. Rows of
        one of the `groups` share a fold of "auto". Input is checked whatever `check_input` says.
        """
        training = self._training(X, y, sample_weight, X_val is not None)
        validation = training.validation(X_val, y_val, sample_weight_val, type(self).__name__)
        return self._adopt(training.fit(validation, groups))

    def predict(self, X: Any, check_input: bool = True) -> NDArray[Any]:
        """Each row's label, or its number; rows by outputs if there are several."""
        model, x = self._read(X)
        return model.predict(x, self.n_jobs)

    def apply(self, X: Any, check_input: bool = True) -> NDArray[np.intp]:
        """The node where each row ends: a leaf, or a multiway split that never saw the row's value."""
        model, x = self._read(X)
        return model.apply(x, self.n_jobs)

    def decision_path(self, X: Any, check_input: bool = True) -> Any:
        """A sparse matrix of rows by nodes, with 1 where the row visits the node."""
        model, x = self._read(X)
        return decision_paths(model._handle_for(self.n_jobs), x)

    def output(self, index: int) -> Self:
        """An estimator with the tree of one output alone, which has the same nodes and predictions."""
        return self._from_model(self._fitted().output(_text.checked_count("index", index)))

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        """The `ccp_alphas` at which the tree for these rows shrinks, and its leaves' `impurities` at each."""
        alphas, impurities = self._training(X, y, sample_weight).cost_complexity_path()
        return Bunch(ccp_alphas=alphas, impurities=impurities)

    def get_depth(self) -> int:
        """The depth of the deepest leaf; the root has depth 0."""
        return self._fitted().count(lib.cdtree_get_depth)

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        return self._fitted().count(lib.cdtree_get_leaf_count)

    @property
    def feature_importances_(self) -> _c.Doubles:
        """Each column's share of the total fall in impurity."""
        return self._fitted().importances()

    @property
    def max_features_(self) -> int:
        """The number of columns that `max_features` stood for."""
        return self._fitted().count(lib.cdtree_get_drawn_columns)

    @property
    def tree_(self) -> Tree:
        """The nodes, as read-only arrays."""
        return self._fitted().tree

    def save(self, path: _c.Path) -> None:
        """Writes the model file, which `cdtree.load`, C, C++ and Rust all read."""
        self._fitted().save(path)

    def export(
        self,
        format: str = "text",
        *,
        feature_names: Any = None,
        class_names: Any = None,
        max_depth: int | None = None,
        decimals: int | None = None,
        function_name: str | None = None,
        single_precision: bool = False,
        probabilities: bool = False,
    ) -> str:
        """The tree as "text", "rules", "dot", "json", "c" or "sql". The last three are whole and exact.

        In C, `single_precision` uses `float` for `double`, and `probabilities` adds an array to fill.
        """
        return _text.export(
            self._fitted().handle,
            format,
            feature_names=feature_names,
            class_names=class_names,
            max_depth=max_depth,
            decimals=decimals,
            function_name=function_name,
            single_precision=single_precision,
            probabilities=probabilities,
        )

    def to_onnx(self, *, feature_names: Any = None, class_names: Any = None) -> Any:
        """The tree as an `onnx.ModelProto`. It needs the `onnx` extra.

        Its input is a matrix of doubles, `X`. If a column holds text, each column is an input of its own.
        """
        from ._onnx import model_proto

        return model_proto(self._fitted().handle, feature_names=feature_names, class_names=class_names)

    def to_sklearn(self, *, as_forest: bool = False) -> Any:
        """The same tree as scikit-learn's estimator, for tools that read only those.

        It must split in two, on numeric or boolean columns, at thresholds that float32 can hold.
        `as_forest` gives a random forest of this one tree, since treelite imports only ensembles.
        """
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        model = self._fitted()
        params = model.params() | {"criterion": model.criterion(), "n_estimators": 1, "bootstrap": False}
        if params.get("cost_matrix"):
            raise ValueError("scikit-learn predicts the likeliest class, so it cannot follow a cost_matrix")

        def fitted(regressor: Any, classifier: Any, **parts: Any) -> Any:
            estimator = (regressor if model.labels is None else classifier)()
            estimator.set_params(**{name: params[name] for name in estimator.get_params() if name in params})
            vars(estimator).update(
                parts, **{name: vars(self)[name] for name in _SHARED if name in vars(self)}
            )
            return estimator

        tree = fitted(DecisionTreeRegressor, DecisionTreeClassifier, tree_=model.tree.to_sklearn())
        return (
            fitted(RandomForestRegressor, RandomForestClassifier, estimators_=[tree]) if as_forest else tree
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle from an earlier release lacks the parameters that came later.
        super().__setstate__(self._defaults | state)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.target_tags.multi_output = takes_outputs(vars(self).get("algorithm"))
        if tags.classifier_tags is not None:
            tags.classifier_tags.multi_label = tags.target_tags.multi_output
        return tags

    def _repr_html_inner(self) -> str:
        return super()._repr_html_inner() if self._model is None else as_html(self._model, repr(self))

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        pictures = {"text/html": self._repr_html_inner()} if get_config()["display"] == "diagram" else {}
        return {"text/plain": repr(self), **pictures}

    @classmethod
    def _from_model(cls, model: Model) -> Self:
        params = {name: value for name, value in model.params().items() if name in cls._defaults}
        return cls(**params, categorical_features=model.columns.declared())._adopt(model)

    def _training(self, X: Any, y: Any, weights: Any, has_validation: bool = False) -> Training:
        changed = {}
        for name, default in self._defaults.items():
            value = getattr(self, name)
            if value is not default and not _is_same(value, default):
                changed[name] = value
        return Training(changed, isinstance(self, ClassifierMixin), X, y, weights, has_validation)

    def _adopt(self, model: Model) -> Self:
        names, kinds = model.columns.names, model.columns.kinds
        fitted = {"_model": model, "n_features_in_": len(kinds), "feature_kinds_": kinds}
        fitted["n_outputs_"] = model.outputs
        unused = [index for index, kind in enumerate(kinds) if kind == "identifier"]
        fitted["unused_features_"] = [names[index] for index in unused] if names else unused
        if names is not None:
            fitted["feature_names_in_"] = np.array(names, dtype=object)
        if model.labels is not None:
            classes = model.by_output(model.labels.decode(model.class_codes))
            counts = len(classes) if model.outputs == 1 else np.array(list(map(len, classes)))
            fitted |= {"classes_": classes, "n_classes_": counts}
        if (score := model.held_out_score()) is not None or str(self.algorithm).lower() == "auto":
            chosen = _settings.chosen(model.params(), self._defaults, model.columns.declared())
            fitted |= {"best_score_": np.nan if score is None else score, "best_params_": chosen}
        # One assignment, so that other threads see the old tree's attributes or the new one's.
        self.__dict__ = {
            name: value for name, value in vars(self).copy().items() if name not in _FITTED
        } | fitted
        return self

    def _fitted(self) -> Model:
        if self._model is None:
            raise NotFittedError(f"This {type(self).__name__} instance is not fitted yet. Call 'fit' first.")
        return self._model

    def _read(self, X: Any) -> tuple[Model, Features]:
        model = self._fitted()
        return model, model.columns.read(X, type(self).__name__)


def _is_same(value: Any, default: Any) -> bool:
    """Equal and of one type, since `min_samples_leaf=1.0` is a fraction."""
    plain = value.item() if isinstance(value, np.generic) else value
    return type(plain) is type(default) and plain == default
