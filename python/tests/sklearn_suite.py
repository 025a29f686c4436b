"""Runs the tests that the installed scikit-learn has for its own trees, with ours in their place."""

import sys
from collections import Counter
from fnmatch import fnmatchcase

import pytest
import sklearn.ensemble  # Before the swap, so that forests and boosting keep their own trees.
import sklearn.tree

import cdtree

MODULES = ["test_tree", "test_monotonic_tree", "test_split", "test_export"]
SWAPPED = ["DecisionTreeClassifier", "DecisionTreeRegressor", "export_graphviz", "export_text", "plot_tree"]
LEAST_SHARE = 0.88

# The tests that fail, by reason.
KNOWN = {
    "private parts": ["test_build_pruned_tree_*"],
    "the wording of a message": [
        "test_error",
        "test_sample_weight_invalid",
        "test_class_weight_errors*",
        "test_min_sample_split_1_error*",
        "test_friedman_mse_deprecation",
        "test_mult*_raises*",
        "test_bad_monotonic_cst_raises*",
        "test_graphviz_errors",
        "test_export_text_errors",
    ],
    "the layout of an export": [
        "test_graphviz_toy",
        "test_*_array_support*",
        "test_export_text",
        "test_plot_tree_*",
    ],
    "input that only cdtree takes": ["test_big_input", "test_huge_allocations", "test_missing_value_errors*"],
    "values closer than 1e-7 are told apart": ["test_almost_constant_feature*"],
    "ties go to the first split, or the first branch": ["test_mae", "test_*_on_equal_nodes_no_missing*"],
    "a limit on weight allows for rounding": ["test_min_weight_fraction_leaf_on_sparse_input*"],
    "a regressor makes no split that gains nothing": ["test_with_only_one_non_constant_features"],
    "a monotonic limit does not bind missing values": ["test_?d_tree_nodes_values*-True-DecisionTree*"],
}


class Outcomes:
    """Sorts each test into passed, a known reason, or unexpected."""

    def __init__(self) -> None:
        self.by_test: dict[str, str] = {}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        name = report.nodeid.split("::")[-1]
        if report.failed:
            known = (
                reason for reason, tests in KNOWN.items() if any(fnmatchcase(name, test) for test in tests)
            )
            self.by_test[report.nodeid] = next(known, f"unexpected: {name}")
        elif report.passed and report.when == "call":
            self.by_test[report.nodeid] = "passed"


def main() -> bool:
    for name in SWAPPED:
        setattr(sklearn.tree, name, getattr(cdtree, name))
    outcomes, modules = Outcomes(), [f"sklearn.tree.tests.{name}" for name in MODULES]
    options = [
        "-q",
        "--tb=no",
        "-rN",
        "--disable-warnings",
        "-p",
        "no:cacheprovider",
        "-k",
        "not extra and not forest",
    ]
    pytest.main([*options, *sys.argv[1:], "--pyargs", *modules], [outcomes])
    counts = Counter(outcomes.by_test.values())
    for outcome, count in counts.most_common():
        print(f"{count:4} {outcome}")
    share = counts["passed"] / max(counts.total(), 1)
    print(f"{share:.1%} of {counts.total()} tests of scikit-learn {sklearn.__version__} pass")
    return share >= LEAST_SHARE and not any(outcome.startswith("unexpected") for outcome in counts)


if __name__ == "__main__":
    sys.exit(not main())
