"""Text, DOT, pictures, `tree_` and `to_sklearn`."""

import io
import itertools
import json
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import sklearn.tree
from matplotlib import pyplot
from numpy.testing import assert_array_equal

from cdtree import DecisionTreeClassifier, DecisionTreeRegressor, export_graphviz, export_text, plot_tree

AWKWARD = 'pipe 3" <A&B>\\ $x^$ 管'


@pytest.fixture
def stump():
    X = pd.DataFrame({AWKWARD: [1.0, 2.0, 3.0, 4.0]})
    return DecisionTreeClassifier().fit(X, ["<i>low", "<i>low", "<i>low", "high"])


@pytest.fixture
def ax():
    figure, ax = pyplot.subplots(figsize=(12, 7))
    yield ax
    pyplot.close(figure)


def svg_texts(markup):
    return [text.text.strip() for text in ElementTree.fromstring(markup).iterfind(".//{*}text")]


def render(dot, format):
    return subprocess.run(["dot", f"-T{format}"], input=dot.encode(), capture_output=True, check=True).stdout


def test_every_format(stump):
    for format in ("text", "rules", "dot", "json", "c", "sql"):
        assert "3.5" in stump.export(format)
    assert " classify(" in stump.export("c", function_name="classify")
    small = stump.export("c", single_precision=True, probabilities=True)
    assert "int32_t predict(const float *x, float *probabilities);" in small
    with pytest.raises(ValueError, match="pdf"):
        stump.export("pdf")


def test_export_text(iris):
    tree = DecisionTreeClassifier().fit(*iris)
    names = {"feature_names": np.array(list("abcd")), "class_names": ["setosa", "versicolor", "virginica"]}
    text = export_text(tree, **names, max_depth=1, spacing=1, decimals=1, show_weights=True)
    lines = text.split("\n\n")[0].splitlines()
    assert [line.partition(" weights: ")[2] for line in lines] == [
        "[50, 50, 50]",
        "[50, 0, 0]",
        "[0, 50, 50]",
        "[0, 49, 5]",
        "[0, 1, 45]",
    ]
    assert lines[4].startswith("| | d > 1.8: virginica")
    assert export_text(tree) == tree.export("text")
    with pytest.raises(ValueError, match="feature_names has 1 names"):
        export_text(tree, feature_names=["a"])
    with pytest.raises(ValueError, match="max_depth"):
        export_text(tree, max_depth=-1)


@pytest.mark.parametrize("name", ["car (2 rows)", "|   |   car", "a\n|   b (1 row)", "x] weights: [1"])
def test_styles_leave_names_alone(name):
    X = pd.DataFrame({name: list("aabbc")})
    tree = DecisionTreeClassifier("id3").fit(X, [name, name, "van", "van", "bus"])
    lines = export_text(tree, show_weights=True, spacing=1).split("\n\n")[0].splitlines()
    weights = [json.loads(line.rpartition(" weights: ")[2]) for line in lines[:4]]
    assert weights == [tree.tree_.class_weights(node).tolist() for node in range(4)]
    assert lines[1].count(name.replace("\n", "\\n")) == 2


def test_a_class_named_like_a_count_keeps_its_name():
    tree = DecisionTreeClassifier().fit([[0], [1]], ["x\n1 row\ny", "z"])
    assert "x<br/>1 row<br/>y (0% z)<br/>50.0% of rows" in export_graphviz(tree, proportion=True)


def test_pictures_tell_small_numbers_apart(ax):
    X = [[2e-6], [4e-6], [6e-6]]
    tree = DecisionTreeRegressor().fit(X, [1.00001, 1.00002, 500])
    for options in ({}, {"precision": 3}):
        plot_tree(tree, ax=ax, **options)
        for texts in (
            svg_texts(render(export_graphviz(tree, **options), "svg")),
            [t.get_text() for t in ax.texts],
        ):
            cuts = sorted(float(text.split()[1]) for text in texts if text.startswith("<="))
            assert X[0][0] <= cuts[0] < X[1][0] <= cuts[1] < X[2][0]
    assert {"1.00001 (sd 0)", "1.00002 (sd 0)"} <= set(svg_texts(render(export_graphviz(tree), "svg")))


def test_graphviz_shows_names_as_typed_and_each_option(stump):
    plain = svg_texts(render(export_graphviz(stump), "svg"))
    assert {
        f"{AWKWARD}?",
        "<i>low (25% high)",
        "4 rows",
        "gini = 0.375",
        "<= 3.5",
        "<i>low: 3, high: 1",
    } <= set(plain)
    options = {"node_ids": True, "proportion": True, "special_characters": True, "precision": 2}
    changed = svg_texts(render(export_graphviz(stump, label="root", **options), "svg"))
    assert {"node #0", "#2", "25.0% of rows", "gini = 0.38", "0", "≤ 3.50"} <= set(changed)
    assert set(plain) - set(changed) >= {"4 rows", "3 rows", "1 row"}
    assert {"100.0% of rows", "<i>low (25% high)", "high (100% high)"} <= set(changed)
    assert "gini" not in export_graphviz(stump, impurity=False)


def test_graphviz_styles(iris):
    tree = DecisionTreeClassifier(max_depth=2).fit(*iris)

    def nodes(**options):
        objects = json.loads(render(export_graphviz(tree, **options), "json"))["objects"]
        return {int(node["name"]): node for node in objects if "pos" in node}

    leaf = nodes()[1]
    assert (leaf["fillcolor"], leaf["style"]) == ("white", "filled")
    styled = nodes(filled=True, rounded=True, fontname="DejaVu Sans", rotate=True, leaves_parallel=True)
    assert (styled[1]["style"], styled[1]["fontname"]) == ("filled,rounded", "DejaVu Sans")
    assert len({styled[leaf]["fillcolor"] for leaf in (1, 3, 4)}) == 3
    assert len({styled[leaf]["pos"].split(",")[0] for leaf in (1, 3, 4)}) == 1
    assert [node["style"] for node in nodes(max_depth=1).values()] == ["filled", "filled", "filled,dashed"]


def test_graphviz_writes_to_a_path_or_a_file(stump, tmp_path):
    file = io.StringIO()
    assert export_graphviz(stump, file) is export_graphviz(stump, tmp_path / "tree.dot") is None
    assert file.getvalue() == (tmp_path / "tree.dot").read_text("utf-8") == export_graphviz(stump)


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart"])
def test_plotted_boxes_fit_and_do_not_overlap(shop, algorithm, ax):
    tree = DecisionTreeClassifier(algorithm).fit(*shop)
    annotations = plot_tree(tree, filled=True, ax=ax)
    ax.figure.canvas.draw()
    boxes = [annotation.get_bbox_patch().get_window_extent() for annotation in annotations]
    assert len(boxes) == tree.tree_.node_count
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert all(ax.bbox.contains(*box.min) and ax.bbox.contains(*box.max) for box in boxes)


def test_plot_options(stump, ax):
    (root,) = plot_tree(stump, max_depth=0, class_names=["H", "L"], impurity=False, fontsize=9)
    ax.figure.canvas.draw()
    assert (root.get_text(), root.get_fontsize()) == (f"{AWKWARD}?\n4 rows\nH: 3, L: 1\nH (25% L)", 9)
    with pytest.raises(ValueError, match="label"):
        plot_tree(stump, label="some")
    with pytest.raises(TypeError, match="sklearn"):
        plot_tree(stump.to_sklearn())


@pytest.mark.parametrize("size", [(13.33, 7.5), (6, 6), (4, 8)])
def test_a_plot_fills_its_figure(iris, size):
    figure = pyplot.figure(figsize=size)
    plot_tree(DecisionTreeClassifier(max_depth=3).fit(*iris))
    figure.canvas.draw()
    is_inked = np.asarray(figure.canvas.buffer_rgba()).min(axis=2) < 200
    pyplot.close(figure)
    for axis in (0, 1):
        inked = np.flatnonzero(is_inked.any(axis=axis))
        assert 0.85 < np.ptp(inked) / is_inked.shape[1 - axis] < 0.995


@pytest.mark.parametrize("has_gaps", [False, True])
def test_only_a_column_that_had_gaps_says_where_they_go(has_gaps, ax):
    X = [[1.0], [np.nan if has_gaps else 2.0], [3.0], [4.0]]
    for weights in ([1, 1, 1, 1], [1, 1, 1, 9]):
        tree = DecisionTreeClassifier().fit(X, [0, 0, 0, 1], weights)
        plot_tree(tree, ax=ax)
        assert tree.export("dot").count("missing") == has_gaps
        assert sum("or missing" in text.get_text() for text in ax.texts) == has_gaps


def test_a_plotted_bar_shows_the_classes(stump, ax):
    (root,) = plot_tree(stump, max_depth=0, ax=ax)
    ax.figure.canvas.draw()
    box = root.get_bbox_patch().get_window_extent()
    parts = [patch.get_window_extent() for patch in ax.patches]
    assert [part.width / box.width for part in parts] == pytest.approx([0.75, 0.25])
    assert (parts[0].x0, parts[0].y1, parts[1].x1) == pytest.approx((box.x0, box.y0, box.x1))


@pytest.mark.filterwarnings("error")
def test_chinese_is_drawn_in_a_font_that_has_it(ax):
    plot_tree(DecisionTreeClassifier().fit(pd.DataFrame({"纹理": ["清晰", "模糊"]}), ["好瓜", "坏瓜"]), ax=ax)
    ax.figure.canvas.draw()  # It warns of any glyph that its fonts lack.
    assert "纹理" in ax.texts[0].get_text()


def test_a_notebook_shows_a_fitted_tree(stump, noisy):
    page = stump._repr_mimebundle_()["text/html"]
    assert {f"{AWKWARD}?", "<i>low (0% high)", "> 3.5"} <= set(svg_texts(page))
    assert page == stump._repr_html_()
    large = DecisionTreeRegressor().fit(*noisy)._repr_html_()
    assert "shown to depth" in large
    assert 15 <= large.count("<rect") <= 40
    assert "<svg" not in DecisionTreeRegressor()._repr_mimebundle_()["text/html"]


def test_tree_is_read_only(stump):
    for name in ("feature", "threshold", "children_left", "value", "impurity", "n_node_samples"):
        with pytest.raises(ValueError, match="read-only"):
            getattr(stump.tree_, name)[0] = 1


@pytest.mark.parametrize(
    "tree",
    [DecisionTreeClassifier(), DecisionTreeClassifier("c4.5", shrinkage=3), DecisionTreeRegressor()],
    ids=repr,
)
def test_to_sklearn_predicts_the_same(noisy, tree):
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame(noisy[0], columns=list("abcdefgh"), dtype="float32"), noisy[1]
    X = X.assign(
        a=np.where((y == 1) & (rng.random(len(y)) < 0.5), np.nan, 1), b=X.b > 0, c=X.c < 0, d=X.d > 0
    )
    converted = tree.fit(X[:800], y[:800]).to_sklearn()
    assert type(converted) is getattr(sklearn.tree, type(tree).__name__)
    assert {0.5, np.inf} <= set(tree.tree_.threshold)
    X = X.assign(e=X.e.mask(rng.random(len(y)) < 0.2))
    for method in {"predict", "predict_proba", "apply"} & set(dir(tree)):
        assert_array_equal(getattr(converted, method)(X), getattr(tree, method)(X))
    assert_array_equal(tree.to_sklearn(as_forest=True).predict(X), tree.predict(X))
    assert sklearn.tree.export_text(converted).startswith("|--- feature_")


@pytest.mark.parametrize("places", [0, 1, 2, 4])
def test_to_sklearn_agrees_on_decimal_doubles(places):
    assert DecisionTreeClassifier().fit([[0.1], [0.5]], [0, 1]).to_sklearn().predict([[0.3]]) == [0]
    rng = np.random.default_rng(places)
    X = np.round(rng.integers(-40, 40, (20_000, 4)) / 10**places + [0, 1, 100, -7], places)
    tree = DecisionTreeRegressor().fit(X[:500], rng.random(500))
    assert np.isin(X, tree.tree_.threshold).mean() > 0.1
    assert_array_equal(tree.to_sklearn().apply(X), tree.apply(X))


@pytest.mark.parametrize("start", [0.7123, 1000.1, 2**23])
def test_to_sklearn_parts_doubles_that_are_neighbours_as_float32(start):
    bits = np.float32(start).view(np.int32) + np.arange(8, dtype=np.int32)
    X = bits.view(np.float32).astype(float)[:, None]
    for row in range(1, 8):
        y = np.arange(8) >= row
        assert_array_equal(DecisionTreeClassifier().fit(X, y).to_sklearn().predict(X), y)


@pytest.mark.parametrize("scale", [1e-20, 1, 1e9, 1e30])
def test_to_sklearn_takes_doubles_of_any_size_that_float32_holds(noisy, scale):
    X, y = noisy[0] * scale, noisy[1]
    tree = DecisionTreeClassifier().fit(X[:800], y[:800])
    assert_array_equal(tree.to_sklearn().apply(X), tree.apply(X))


@pytest.mark.parametrize("period", [1, 50])
@pytest.mark.parametrize(
    ("start", "step"),
    [(1.7e9, 1), (1.7e9, 0.137), (1.7e12, 1000), (2**24, 1), (1, 1e-9), (-1e6, 1e-3), (0, 1e-50), (0, 1e50)],
)
def test_to_sklearn_refuses_what_float32_cannot_part(start, step, period):
    X = pd.DataFrame({"flat": 0.0, "stamp": start + step * np.arange(100.0)})
    with pytest.raises(ValueError, match=r"column 'stamp' .* float32"):
        DecisionTreeClassifier().fit(X, np.arange(100) // period % 2).to_sklearn()


def test_float32_rows_keep_their_thresholds():
    X = np.float32([[0.1, 1.7e9], [0.5, 1.7e9], [0.1, 1.7e9 + 256], [0.5, 1.7e9 + 256]])
    tree = DecisionTreeClassifier().fit(X, [0, 1, 2, 3])
    rows = np.float32([[0.3, 1.7e9 + 128], *X])
    assert_array_equal(tree.to_sklearn().apply(rows), tree.apply(rows))


@pytest.mark.parametrize(
    "values",
    [pd.date_range("2024-03-01", periods=4), pd.Categorical([10, 10, 30, 20], ordered=True)],
    ids=["dates", "levels"],
)
def test_to_sklearn_refuses_times_and_levels(values):
    tree = DecisionTreeClassifier().fit(pd.DataFrame({"it": values}), [0, 0, 1, 1])
    with pytest.raises(ValueError, match="column 'it' is of kind"):
        tree.to_sklearn()


def test_splits_that_scikit_learn_lacks(shop):
    with pytest.raises(ValueError, match="cannot represent"):
        DecisionTreeClassifier().fit(*shop).to_sklearn()
    X = pd.DataFrame({"c": list("abc")})
    nodes = DecisionTreeClassifier("id3").fit(X, [0, 1, 2]).tree_
    assert nodes.children(0) == range(1, 4)
    with pytest.raises(AttributeError, match="more than two branches"):
        _ = nodes.children_left


def test_spare_class_names_are_ignored_unless_they_would_shift_the_others():
    def text(labels, names):
        return DecisionTreeClassifier().fit([[0], [1]], labels).export(class_names=names)

    for labels in [0, 1], [-1, 1], ["a", "b"]:
        assert text(labels, ["a", "b", "c"]) == text(labels, ["a", "b"])
    for labels in [0, 2], ["b", "c"]:
        with pytest.raises(ValueError, match="the spare names may not be the last"):
            text(labels, ["a", "b", "c"])
