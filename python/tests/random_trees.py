"""Seeded tables with every kind of column, trees fitted on them, and new rows that probe those trees."""

import datetime

import numpy as np
import pandas as pd

from cdtree import DecisionTreeClassifier, DecisionTreeRegressor

WORDS = ["it's", '"; --', "a\\", "two\nlines", "灰", "%s", "?1", "$1", ":x", "NULL", "10", "1.5", "/*", "🙂"]
LEVELS = ["XS", "S", "M's", "L", "XL"]
CODES = [-7, 0, 1, 2, 31, 32, 33, 64, 2**31 - 1]
SEEDS = range(24)


def table(rng, rows, is_new):
    """New rows hold what training never saw, and fall on the thresholds, which lie between even steps."""

    def steps(count):
        return rng.integers(-2, 2 * count + 2, rows) if is_new else 2 * rng.integers(0, count, rows)

    def choice(known, unseen):
        return rng.choice(np.array(known + unseen * is_new, object), rows)

    start = pd.Timestamp("2024-02-27")
    X = pd.DataFrame(
        {
            'say "x"': steps(12) / 20,
            "select": (steps(12) / 20).astype(np.float32),
            "wide": rng.normal(size=rows) * 10.0 ** rng.integers(-30, 30, rows),
            "label": pd.array(steps(6) - 4, "Int64"),
            "纹理's": choice(WORDS, ["new", "", "10.0"]),
            "a\\b": pd.Categorical(choice([10, 20, 30], [40])),
            "size": pd.Categorical(choice(LEVELS[:4], ["XL", "?!"]), LEVELS + ["?!"] * is_new, ordered=True),
            "code": pd.array(choice(CODES, [3, -1]), "Int64"),
            "member": pd.array(rng.random(rows) < 0.5, "boolean"),
            "day": start + pd.to_timedelta(steps(5), "D"),
            "stamp": start + pd.to_timedelta(steps(8) * 250, "ms") - pd.Timedelta(seconds=2),
            "instant": (start + pd.to_timedelta(steps(8) * 7, "h")).tz_localize("UTC"),
            "wait": pd.to_timedelta((steps(8) - 8) * 30_000_100, "ms"),
            "clock": [datetime.time(9 + step // 4, step % 4 * 15) for step in steps(8)],
            "value": [f"id-{is_new}-{row}" for row in range(rows)],
        }
    )
    for name in X.columns[:-1]:
        if is_new or rng.random() < 0.5:
            X[name] = X[name].mask(rng.random(rows) < 0.15)
    return X


def fitted(seed):
    """A tree that has learnt noise, and so has many kinds of split, with new rows for it."""
    rng = np.random.default_rng(seed)
    X, new = table(rng, 400, False), table(rng, 1000, True)
    # With a few columns each, the trees cannot all prefer the same ones.
    names = list(X.columns if seed % 5 == 0 else rng.permutation(X.columns)[:5])
    options = {"shrinkage": seed % 2 * 5, "categorical_features": ["code"] if "code" in names else None}
    if seed % 4 == 3:
        return DecisionTreeRegressor(**options).fit(X[names], X["wide"].fillna(0.1)), new[names]
    labels = [WORDS[:4], [False, True], [-3, 0, 2**40], ["1", "02"], [5, 7, 9]][seed % 5]
    y = np.array(labels)[rng.integers(0, len(labels), len(X))]
    tree = DecisionTreeClassifier(["cart", "id3", "c4.5"][seed % 4], **options)
    return tree.fit(X[names], y), new[names]


def chain(depth):
    """A tree with one leaf at each depth, and rows for it."""
    X = pd.DataFrame({"x": np.arange(depth + 1.0)})
    tree = DecisionTreeClassifier().fit(X, np.arange(depth + 1) % 2)
    assert tree.get_depth() == depth
    return tree, X


def long_lists(categories, rows):
    """A tree of many splits on large subsets, and rows for it."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({name: rng.integers(0, categories, rows).astype(str) for name in "ab"}).radd("c")
    tree = DecisionTreeRegressor(categorical_features=["a", "b"]).fit(X, rng.random(rows))
    return tree, pd.concat([X[:500], X[:500].assign(b=X.b[500:1000].to_numpy()), X[:9] + "new"])


def doubles():
    """A tree with thresholds of every size, and rows on and beside them."""
    rng = np.random.default_rng(0)
    sizes = np.concatenate([rng.integers(-322, 308, 1000), rng.integers(-3, 6, 1000)])
    x = np.sort(rng.uniform(-1, 1, len(sizes)) * 10.0**sizes)
    tree = DecisionTreeRegressor().fit(pd.DataFrame({"x": x}), np.arange(len(x)) / 7)
    cuts = tree.tree_.threshold[tree.tree_.feature == 0]
    return tree, pd.DataFrame({"x": [*cuts, *np.nextafter(cuts, np.inf), *np.nextafter(cuts, -np.inf)]})
