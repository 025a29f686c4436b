"""scikit-learn's own checks of an estimator, for each algorithm."""

import pytest
from sklearn.utils.estimator_checks import check_estimator

from cdtree import DecisionTreeClassifier, DecisionTreeRegressor

ESTIMATORS = [
    *(DecisionTreeClassifier(algorithm) for algorithm in ("cart", "id3", "c4.5", "auto")),
    *(DecisionTreeRegressor(algorithm) for algorithm in ("cart", "auto")),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_check_estimator(estimator, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # Without it, one check skips itself.
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 50
    others = {result["check_name"]: result["exception"] for result in results if result["status"] != "passed"}
    if estimator.algorithm == "auto":
        # Folds and synthetic rows are drawn by row, so a weight of 2 is not a repeated row. scikit-learn
        # excuses its own forests from these two checks.
        for data in ("dense", "sparse"):
            others.pop(f"check_sample_weight_equivalence_on_{data}_data", None)
    assert others == {}
