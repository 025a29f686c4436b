"""Each kind of column, from each kind of frame."""

import datetime as dt
import decimal
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from sklearn.impute import SimpleImputer

import cdtree
from cdtree import DecisionTreeClassifier, DecisionTreeRegressor

pytestmark = pytest.mark.filterwarnings("error")

SIZES = ["XS", "S", "M", "L", "XL"]
MARCH = [dt.datetime(2024, 3, day) for day in range(1, 9)]
LATER = [dt.datetime(2024, 1, 1), dt.datetime(2024, 4, 1)]


def fit(X, y, **params):
    return DecisionTreeClassifier(**params).fit(X, y)


def pandas(dtype=None):
    return lambda cells: pd.DataFrame({"c": pd.Series(cells, dtype=dtype)})


def polars(dtype=None):
    return lambda cells: pl.DataFrame({"c": pl.Series(cells).cast(dtype) if dtype else cells})


def arrow(dtype=None):
    return lambda cells: pa.table({"c": pa.array(cells).cast(dtype) if dtype else cells})


def chunked(make):
    return lambda cells: pa.concat_tables(
        [make(cells[:1]), make(cells[:1]).slice(1), make(cells[:1] + cells).slice(2)]
    )


@pytest.mark.parametrize("make", [pa.table, pa.record_batch, pl.DataFrame, pd.DataFrame])
def test_columns_go_by_name(make):
    tree = fit(make({"p": [1, 9], "q": [9, 1]}), [0, 1])
    assert tree.feature_names_in_.tolist() == ["p", "q"]
    assert tree.predict(make({"q": [9, 1], "p": [1, 9]})).tolist() == [0, 1]
    assert tree.predict(make({"Q ": [9.0, 1.0], "P": [1.0, 9.0]})).tolist() == [0, 1]
    with pytest.raises(ValueError, match='no column "q"'):
        tree.predict(make({"p": [1, 9], "r": [9, 1]}))


def test_the_row_labels_of_pandas_are_no_column_in_arrow():
    X = pd.DataFrame({"p": [1, 9, 4]}, index=[7, 3, 5])
    assert fit(pa.Table.from_pandas(X), [0, 1, 0]).feature_names_in_.tolist() == ["p"]


TEXTS = {
    "pandas object": pandas(object),
    "pandas python strings": pandas("string[python]"),
    "pandas arrow strings": pandas("string[pyarrow]"),
    "pandas category": pandas("category"),
    "pandas arrow dictionary": pandas(pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string()))),
    "polars string": polars(),
    "polars categorical": polars(pl.Categorical),
    "arrow string": arrow(),
    "arrow large string": arrow(pa.large_string()),
    "arrow string view": arrow(pa.string_view()),
    "arrow binary": arrow(pa.binary()),
    "arrow dictionary": arrow(pa.dictionary(pa.uint16(), pa.string())),
    "arrow chunks": chunked(arrow()),
    "arrow dictionary chunks": chunked(arrow(pa.dictionary(pa.int32(), pa.string()))),
}


@pytest.mark.parametrize("words", [("red", "绿", "a long name of a colour"), ("10", "9", "30")])
@pytest.mark.parametrize("source", TEXTS)
def test_text_gives_the_same_tree_from_every_frame(source, words):
    cells, y = [*words, None, *words, None], [1, 5, 2, 9] * 2
    expected = DecisionTreeRegressor().fit(pandas(object)(cells), y)
    tree = DecisionTreeRegressor().fit(TEXTS[source](cells), y)
    assert (tree.feature_kinds_, tree.export("json")) == (["categorical"], expected.export("json"))
    assert expected.predict(TEXTS[source](cells[::-1][1:])).tolist() == y[::-1][1:]


DATES = {
    **{f"pandas {unit}": pandas(f"M8[{unit}]") for unit in ("s", "ms", "us", "ns")},
    **{f"polars {unit}": polars(pl.Datetime(unit)) for unit in ("ms", "us", "ns")},
    "pandas objects": pandas(object),
    "pandas dates": lambda cells: pandas()([cell.date() for cell in cells]),
    "pandas periods": lambda cells: pandas()(pd.DatetimeIndex(cells).to_period("D")),
    "polars date": polars(pl.Date),
    "arrow date64": arrow(pa.date64()),
    "arrow chunks": chunked(arrow()),
    "text": lambda cells: pandas()([f"{cell:%Y-%m-%d}" for cell in cells]),
}


@pytest.mark.parametrize("source", DATES)
def test_dates_are_the_same_in_any_unit(source):
    tree = fit(DATES[source](MARCH), [0] * 5 + [1] * 3)
    assert "c <= 2024-03-05\n" in tree.export("rules").replace(" (or missing)", "")
    for make in DATES.values():
        assert tree.predict(make(LATER + MARCH[4:6])).tolist() == [0, 1, 0, 1]
    assert tree.predict(pandas("M8[us]")([None])).tolist() == [0]
    for wrong in ([19000], [dt.timedelta(3)], ["soon"]):
        with pytest.raises(ValueError, match=r'column "c", row 0: .* is not a date'):
            tree.predict(pandas()(wrong))


def test_a_time_with_a_zone_is_an_instant():
    hours = pd.date_range("2024-03-05", periods=8, freq="h", tz="Asia/Shanghai")
    y = [0] * 5 + [1] * 3
    tree = fit(pandas()(hours), y)
    assert "c <= 2024-03-04 20:00:00 UTC" in tree.export()
    elsewhere = pandas()(hours.tz_convert("America/Lima"))
    for X in (elsewhere, pl.from_pandas(elsewhere), elsewhere.astype(str), elsewhere.astype(object)):
        assert tree.predict(X).tolist() == y


def test_durations_and_times_of_day():
    spans = [dt.timedelta(days) for days in (1, 2, 3, 4)]
    tree = fit(pandas()(spans), [0, 0, 1, 1])
    assert "c <= 2 days" in tree.export()
    for make in (
        polars(pl.Duration("ms")),
        pandas(object),
        pandas("m8[ns]"),
        lambda cells: pandas()(cells).astype(str),
    ):
        assert tree.predict(make(spans)).tolist() == [0, 0, 1, 1]
    clocks = [dt.time(hour, 30) for hour in (8, 9, 10, 11)]
    tree = fit(polars()(clocks), [0, 0, 1, 1])
    assert "c <= 10:00:00" in tree.export()
    assert tree.predict(pandas()(clocks)).tolist() == [0, 0, 1, 1]


def test_a_date_takes_the_order_that_fits_its_column(tmp_path):
    with pytest.raises(ValueError, match=r'"03/04/2024" may have the day or the month first'):
        fit(pandas()(["03/04/2024", "05/04/2024"]), [0, 1])
    for cells, label in [(["01/03/2024", "29/03/2024"], 1), (["03/01/2024", "03/29/2024"], 0)]:
        fit(pandas()(cells), [0, 1]).save(tmp_path / "tree")
        assert cdtree.load(tmp_path / "tree").predict(pandas()(["03/04/2024"])).tolist() == [label]


@pytest.mark.parametrize("algorithm", ["cart", "c4.5"])
@pytest.mark.parametrize(
    ("make", "levels"),
    [
        (pandas(pd.CategoricalDtype(SIZES, ordered=True)), None),
        (polars(pl.Enum(SIZES)), None),
        (lambda cells: pa.table(pandas(pd.CategoricalDtype(SIZES, ordered=True))(cells)), None),
        (pandas(), {"c": SIZES}),
    ],
)
def test_a_level_that_no_row_has_keeps_its_place(make, levels, algorithm):
    X = make(["XS", "XS", "S", "S", "M", "L"])
    tree = fit(X, [0, 0, 0, 0, 1, 1], algorithm=algorithm, categorical_features=levels)
    assert (tree.feature_kinds_, "c <= S" in tree.export()) == (["ordered"], True)
    assert tree.predict(make(["XL", "S"])).tolist() == tree.predict(pandas()(["xl", "S"])).tolist() == [1, 0]


def test_levels_must_cover_the_column_once():
    for levels, message in [(["S"], '"M" is none of'), (["S", "M", "S"], '"S" twice'), ("SM", "list them")]:
        with pytest.raises(ValueError, match=message):
            fit(pandas()(["S", "M"]), [0, 1], categorical_features={"c": levels})


@pytest.mark.parametrize("make", [pandas(), pandas(object), polars(), arrow()])
@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1.5", "2.5", " ", "4.5", "80.5", "90.5"], "numeric"),
        (["1", "2", "", "4", "80", "90"], "numeric"),
        (["1", "2", "?", "4", "80", "90"], "numeric"),
        (["1", "2", None, "4", "80", "90"], "categorical"),
        (["1.5", "2.5", " ", "007", "80.5", "90.5"], "categorical"),
    ],
)
def test_numbers_held_as_text(make, cells, kind):
    tree = fit(make(cells), [0, 0, 0, 0, 1, 1])
    assert tree.feature_kinds_ == [kind]
    if kind == "numeric":
        assert tree.predict(make(["85", "3"])).tolist() == tree.predict(make([85, 3])).tolist() == [1, 0]


def test_a_declared_kind_wins():
    for X in (pandas()(["1.5", "2.5"]), pandas()([1.5, 2.5]), pandas()(MARCH[:2]), polars()([2**40, 3])):
        tree = fit(X, [0, 1], categorical_features=["c"])
        assert (tree.feature_kinds_, tree.predict(X).tolist()) == (["categorical"], [0, 1])
    assert fit(pandas("category")(["1.5", "2.5"]), [0, 1]).feature_kinds_ == ["categorical"]


def test_decimals_are_numbers():
    prices = [decimal.Decimal(text) for text in ("0.1", "0.25", "1.15", "7")]
    expected = fit(pandas()([float(price) for price in prices]), [0, 1, 0, 1]).export()
    assert {fit(make(prices), [0, 1, 0, 1]).export() for make in (pandas(), polars(), arrow())} == {expected}


def test_text_outside_a_frame():
    X = pd.DataFrame([["sun", "hot", 1.5], ["fog", "hot", 2.5], ["sun", np.nan, 3.5]])
    imputed = SimpleImputer(strategy="most_frequent").fit_transform(X)
    expected = fit(X.fillna("hot"), [0, 1, 0]).export("json")
    for other in (imputed, imputed.tolist(), imputed.astype(str)):
        tree = fit(other, [0, 1, 0])
        assert (tree.export("json"), tree.predict(other).tolist()) == (expected, [0, 1, 0])
    assert fit([["1", "a"], ["2", "b"]], [0, 1]).feature_kinds_ == ["numeric", "categorical"]


def test_another_spelling_is_the_same_category():
    tree = fit(pandas()(["High", "Low", "Café", "ＡＢ", "Low"]), [1, 0, 2, 3, 0])  # noqa: RUF001
    assert tree.predict(pandas()(["high", " LOW ", "cafe\u0301", "ab"])).tolist() == [1, 0, 2, 3]
    tree = fit(pandas()([True, False, False]), [1, 0, 0])
    for cells in (["true", "FALSE"], [1, 0], [1.0, 0.0], ["1", "0"]):
        assert tree.predict(pandas()(cells)).tolist() == [1, 0]
    # It could be either, so it is neither, and takes the heavier side.
    tree = fit(pandas()(["ab", "AB", "x", "x", "x"]), [1, 1, 0, 0, 0])
    assert tree.predict(pandas()(["Ab", "ab", "AB"])).tolist() == [0, 1, 1]


def test_validation_labels_may_be_spelt_another_way():
    X = [[0], [1]]
    assert DecisionTreeClassifier().fit(X, ["No", "Yes"], X_val=X, y_val=["no", "YES"]).get_n_leaves() == 2


@pytest.mark.parametrize(
    ("seen", "strangers", "params"),
    [
        (["a", "b"], ["x", "y"], {}),
        ([1, 2], [7, 8], {"categorical_features": [0]}),
        (["S", "M"], ["x", "y"], {"categorical_features": {0: SIZES}}),
    ],
)
def test_a_column_of_strangers_warns(seen, strangers, params):
    tree = fit(pandas()(seen * 2 + seen[:1]), [0, 1, 0, 1, 0], **params)
    with pytest.warns(UserWarning, match="column 'c' .* never saw") as caught:
        assert tree.predict(pandas()((strangers * 2 + seen[1:]) * 700)).tolist() == [0, 0, 0, 0, 1] * 700
    assert caught[0].filename == __file__
    assert tree.predict(pandas()(seen + strangers[:1])).tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    "make",
    [
        pandas(),
        pandas("Int64"),
        pandas(object),
        polars(),
        arrow(pa.uint64()),
        lambda cells: np.array(cells)[:, None],
        lambda cells: [[cell, 0.5] for cell in cells],
    ],
)
def test_large_integers_are_never_merged(make):
    with pytest.raises(ValueError, match=r'column ("c"|0) has different whole numbers'):
        fit(make([2**60 + step for step in range(4)]), [0, 0, 1, 1])
    X = make([2**60 + 1000 * step + 1 for step in range(4)])
    assert fit(X, [0, 0, 1, 1]).predict(X).tolist() == [0, 0, 1, 1]


def test_nanoseconds_are_never_merged():
    with pytest.raises(ValueError, match='column "c" has times less than a microsecond apart'):
        fit(pandas()(pd.date_range("2024", periods=4, freq="ns")), [0, 0, 1, 1])
    X = pandas("M8[ns]")(pd.date_range("2024", periods=4, freq="us"))
    assert fit(X, [0, 1, 0, 1]).predict(X).tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("algorithm", ["cart", "id3", "c4.5", "auto"])
def test_an_identifier_is_not_used(algorithm):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"id": [f"u{n}" for n in rng.permutation(800)], "age": rng.integers(18, 80, 800)})
    y = (X.age > 50) ^ (rng.random(800) < 0.1)
    tree, without = (
        fit(X[:400], y[:400], algorithm=algorithm),
        fit(X[["age"]][:400], y[:400], algorithm=algorithm),
    )
    assert (tree.unused_features_, tree.feature_kinds_) == (["id"], ["identifier", "numeric"])
    assert tree.score(X[400:], y[400:]) == pytest.approx(without.score(X[["age"]][400:], y[400:]), abs=0.01)
    assert fit(X[:30], y[:30]).unused_features_ == []


def test_the_tree_does_not_depend_on_the_order_of_categories(shop):
    X, y = shop
    y = y.where(np.arange(len(y)) % 7 > 0, "asks")
    other = X.assign(colour=X.colour.cat.set_categories(["灰", "pink", "red", "blue", "green"]))
    assert fit(other[::-1], y[::-1], algorithm="auto").export("json") == fit(X, y, algorithm="auto").export(
        "json"
    )


@pytest.mark.parametrize("columns", [3, 300, 3000])
def test_a_wide_frame_is_predicted_as_its_matrix_is(columns):
    rng = np.random.default_rng(columns)
    X, y = rng.integers(9, size=(700, columns)).astype("int8"), rng.random(700)
    tree = DecisionTreeRegressor().fit(X, y)
    for rows in (1, 15, 700):
        assert_array_equal(tree.apply(pd.DataFrame(X[:rows])), tree.apply(X[:rows]))
    assert (tree.decision_path(pd.DataFrame(X)) != tree.decision_path(X)).nnz == 0


def test_a_type_that_cannot_be_split_is_named():
    with pytest.raises(ValueError, match='column "c" is of the Arrow type'):
        fit(arrow()([[1], [2]]), [0, 1])
    with pytest.raises(TypeError, match="column 'c' of X"):
        fit(pandas()([[1], [2]]), [0, 1])
    assert fit(pl.DataFrame({"none": [None, None], "c": [1, 2]}), [0, 1]).get_n_leaves() == 2


def test_pandas_needs_no_pyarrow():
    program = """
import sys
sys.modules["pyarrow"] = None
import cdtree, pandas as pd
X = pd.DataFrame({"sky": ["sun", "fog", None], "kind": pd.Categorical(list("aab"))})
X["at"] = pd.date_range("2024", periods=3)
for name in X:
    tree = cdtree.DecisionTreeClassifier().fit(X[[name]], [0, 0, 1])
    assert tree.predict(X[[name]]).tolist() == [0, 0, 1]
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_groups_share_a_fold():
    rng = np.random.default_rng(0)
    patient = np.arange(100).repeat(8)
    X, y = rng.random((100, 3))[patient] + rng.normal(0, 1e-4, (800, 3)), rng.integers(2, size=100)[patient]
    by_row = DecisionTreeClassifier("auto").fit(X, y)
    by_patient = DecisionTreeClassifier("auto").fit(X, y, groups=[f"p{number}" for number in patient])
    assert by_row.best_score_ > 0.9 > 0.7 > by_patient.best_score_
    with pytest.raises(ValueError, match="800 rows, but groups has 2"):
        DecisionTreeClassifier("auto").fit(X, y, groups=[1, 2])


@pytest.mark.parametrize(
    ("form", "slip"),
    [
        ("{}.5", "#DIV/0!"),
        ("{}.5", "-"),
        ("${}.50", "$0.50"),
        ("{},25", "0,25"),
        ("19{:02}-03-05", "0000-00-00"),
    ],
)
def test_a_slip_among_amounts_or_dates_is_an_error(form, slip):
    X = pandas()([slip] + [form.format(number) for number in range(1, 100)])
    with pytest.raises(ValueError, match='column "c", row 0: ' + re.escape(f'"{slip}" is not a')):
        fit(X, np.arange(100) >= 50)
    assert fit(X, np.arange(100) >= 50, categorical_features=["c"]).feature_kinds_ == ["categorical"]


@pytest.mark.parametrize(
    "values",
    [
        pd.date_range("2024-03-01", periods=4),
        pd.date_range("2024-03-01", periods=4, tz="Asia/Tokyo"),
        pd.to_timedelta([1, 2, 30, 48], unit="h"),
        pd.period_range("2024Q1", periods=4, freq="Q"),
        pd.Index([b"a", b"b", b"c", b"d"]),
        pd.Index(2**60 + np.arange(4)),
    ],
    ids=lambda values: str(values.dtype),
)
def test_categories_of_any_type_match_the_names_that_python_gives_them(values):
    """Models of version 0.1.0 have those names."""
    X, y = pandas("category")(values), [0, 1, 0, 1]
    assert fit(pandas("category")(list(map(str, values))), y).predict(X).tolist() == y
    assert fit(X, y).predict(X).tolist() == y


def test_chunks_must_agree_on_their_levels():
    def chunk(levels):
        return pa.DictionaryArray.from_arrays([0, 1], levels, ordered=True)

    X = pa.table({"c": pa.chunked_array([chunk(["S", "M"]), chunk(["S", "M", "L"])])})
    assert fit(X, [0, 1, 0, 1]).predict(pandas()(["L"])).tolist() == [1]
    with pytest.raises(ValueError, match="different levels"):
        fit(pa.table({"c": pa.chunked_array([chunk(["S", "L"]), chunk(["S", "M", "L"])])}), [0, 1, 0, 1])
