"""One random table gives one tree, whichever way it comes in."""

import datetime as dt
import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import cdtree
from cdtree import _c
from cdtree._model import Model, new_handle
from cdtree._native import ffi, lib

ALGORITHMS = ["cart", "id3", "c4.5", "auto"]


def random_table(seed):
    """Columns of Python values, and text labels that follow from several of them."""
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(60, 400))

    def words(count):
        names = [
            f"{stem}{number}" for number, stem in enumerate(rng.choice(["red ", "绿", "a,b", 'q"'], count))
        ]
        return rng.choice(names, rows).tolist()

    def times(step):
        return [dt.datetime(2023, 12, 25) + step * int(count) for count in rng.integers(0, 900, rows)]

    columns = {
        "amount": rng.normal(size=rows).round(int(rng.integers(1, 17))).tolist(),
        "count": rng.integers(-5, rng.choice([3, 90, 2**40]), rows).tolist(),
        "few": words(4),
        "many": words(25),
        "flag": (rng.random(rows) < 0.4).tolist(),
        "day": [time.date() for time in times(dt.timedelta(1))],
        "moment": times(dt.timedelta(milliseconds=1250)),
        "id": [f"u{number}" for number in rng.permutation(rows)],
    }
    ranks = [np.unique(cells, return_inverse=True)[1] for cells in columns.values()]
    signal = sum(rng.normal() * np.sin(5 * rank / rank.max()) for rank in ranks) + rng.normal(0, 0.3, rows)
    labels = rng.permutation(["no", "yes", "maybe"])[np.digitize(signal, np.quantile(signal, [0.3, 0.7]))]
    for name in rng.choice(list(columns)[:-1], 3):
        columns[name] = [None if rng.random() < 0.1 else cell for cell in columns[name]]
    return {name: columns[name] for name in rng.permutation(list(columns)).tolist()}, labels.tolist()


def frames(columns):
    table = pa.table(columns)
    return {
        "pandas": pd.DataFrame(columns),
        "pandas objects": pd.DataFrame(columns, dtype=object),
        "pandas nullable": pd.DataFrame(columns).convert_dtypes(),
        "pandas over arrow": table.to_pandas(types_mapper=pd.ArrowDtype),
        "polars": pl.DataFrame(columns),
        "polars categories": pl.DataFrame(columns).cast({"few": pl.Categorical, "many": pl.Categorical}),
        "arrow": pa.Table.from_batches(table.to_batches(37)),
    }


def read_csv(columns, labels, schema=ffi.NULL):
    """The library's table, and the dataset that it lends."""
    text = pl.DataFrame(columns | {"label": labels}).write_csv().encode()
    reader = ffi.gc(
        _c.result("cdtree_csv_reader *", lib.cdtree_csv_reader_new, schema), lib.cdtree_csv_reader_free
    )
    table = ffi.gc(
        _c.result("cdtree_table *", lib.cdtree_csv_read_bytes, reader, text, len(text), ffi.NULL),
        lib.cdtree_table_free,
    )
    data = ffi.new("cdtree_dataset *")
    _c.check(lib.cdtree_table_get_dataset(table, data))
    return table, data


def schema_of(getter, owner):
    return ffi.gc(_c.result("cdtree_schema *", getter, owner), lib.cdtree_schema_free)


def fit_csv(columns, labels, algorithm, path):
    table, data = read_csv(columns, labels)
    handle = new_handle(lib.cdtree_new, -1, 0, 0)
    _c.check(lib.cdtree_set_string(handle, b"algorithm", algorithm.encode()))
    _c.check(lib.cdtree_set_schema(handle, schema_of(lib.cdtree_table_get_schema, table)))
    _c.check(lib.cdtree_fit(handle, data, ffi.NULL))
    Model(handle, None).save(path)
    return cdtree.load(path)


def apply_csv(tree, columns, labels):
    handle = tree._model.handle
    _table, data = read_csv(columns, labels, schema_of(lib.cdtree_get_schema, handle))
    return _c.filled(np.empty(len(labels), np.uint32), lib.cdtree_apply, handle, ffi.addressof(data.x))


def described(tree):
    """All that the tree is, but for the letter case of its booleans."""
    whole = json.loads(tree.export("json").lower())
    return whole["nodes"], whole["columns"], whole["classes"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(16))
def test_every_source_gives_one_tree(seed, tmp_path):
    columns, labels = random_table(seed)
    algorithm, cut = ALGORITHMS[seed % 4], len(labels) * 3 // 4
    train = {name: cells[:cut] for name, cells in columns.items()}
    trees = {"csv": fit_csv(train, labels[:cut], algorithm, tmp_path / "tree")}
    for source, X in frames(train).items():
        trees[source] = cdtree.DecisionTreeClassifier(algorithm).fit(X, labels[:cut])
        trees[source].save(tmp_path / "tree")
        trees[f"{source}, loaded"] = cdtree.load(tmp_path / "tree")

    later = dict(reversed(columns.items()))
    expected = trees["pandas"]
    assert expected.unused_features_ == ["id"]
    nodes, later_frames = expected.apply(pd.DataFrame(columns)), frames(later)
    assert (
        np.bincount(nodes[:cut], minlength=expected.tree_.node_count)
        == expected.tree_.n_node_samples * (expected.tree_.feature < 0)
    ).all()
    for source, tree in trees.items():
        assert described(tree) == described(expected), source
        assert_array_equal(apply_csv(tree, later, labels), nodes, source)
        for other, X in later_frames.items():
            assert_array_equal(tree.apply(X), nodes, f"{source}, {other}")


def test_a_long_polars_frame_gives_the_tree_of_its_text():
    rng, names = np.random.default_rng(0), pl.Categories.random()
    text = pl.DataFrame(
        {"a": rng.choice(["z", "y", None], 12_000).tolist(), "b": rng.choice(["y", "X", "w"], 12_000)}
    )
    text = text.with_columns(level=pl.col("b").cast(pl.Enum(["w", "y", "X"])), n=rng.random(12_000))
    X = pl.concat(
        [part.cast({pl.String: pl.Categorical(names)}) for part in text.iter_slices(5000)], rechunk=False
    )
    y = (text["a"] == "z").fill_null(True) ^ (text["b"] == "X") ^ (text["n"] < 0.1)
    model = cdtree.DecisionTreeClassifier().fit(X, y)
    assert model.export("json") == cdtree.DecisionTreeClassifier().fit(text, y).export("json")
    assert model.score(X.reverse(), y.reverse()) == 1
