"""A parameter search and partitioned prediction on Dask.

For several machines, pass Client the address of a scheduler whose workers have cdtree installed.
"""

import dask.array as da
import joblib
import numpy as np
from distributed import Client, LocalCluster
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV

from cdtree import DecisionTreeClassifier


def main() -> None:
    X, y = make_classification(40_000, 12, n_informative=6, flip_y=0.1, random_state=0)
    train, test = slice(0, 20_000), slice(20_000, None)
    grid = {"algorithm": ["cart", "c4.5"], "min_samples_leaf": [2, 10, 50]}
    # Dask spreads the work, so each tree takes one thread.
    search = GridSearchCV(DecisionTreeClassifier(n_jobs=1), grid, cv=3, n_jobs=-1)

    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, Client(cluster):
        with joblib.parallel_config(backend="dask"):
            search.fit(X[train], y[train])
        tree = search.best_estimator_
        partitions = da.from_array(X[test], chunks=(5_000, -1))
        labels = partitions.map_blocks(tree.predict, drop_axis=1, meta=tree.classes_).compute()

    print("best parameters:", search.best_params_)
    print(f"accuracy on {partitions.npartitions} partitions: {np.mean(labels == y[test]):.3f}")
    print("same as one process:", np.array_equal(labels, tree.predict(X[test])))


if __name__ == "__main__":
    main()
