import matplotlib
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.datasets import load_iris, make_classification
from sklearn.utils.fixes import parse_version

matplotlib.use("agg")


@pytest.fixture
def iris():
    return load_iris(return_X_y=True)


@pytest.fixture
def exact_peer(criterion):
    if criterion == "absolute_error" and parse_version(sklearn.__version__) < parse_version("1.8"):
        pytest.skip("scikit-learn before 1.8 misses the best split for absolute error")


@pytest.fixture
def noisy():
    return make_classification(1200, 8, n_informative=4, flip_y=0.2, random_state=0)


@pytest.fixture
def shop():
    """A frame with every kind of column, and text labels that follow from three of them."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "price": rng.integers(1, 20, 600) * 0.5,
            "colour": pd.Categorical(rng.choice(["red", "green", "blue", "灰"], 600)),
            "city": rng.choice(["Oslo", "Lima", None], 600),
            "member": rng.random(600) < 0.5,
            "visits": pd.array(rng.choice([1, 2, 3, None], 600), "Int64"),
        }
    )
    buys = np.where(X.colour.isin(["red", "灰"]), X.price < 6, X.member)
    return X, pd.Series(np.where(buys, "buys", "leaves"), name="outcome")
