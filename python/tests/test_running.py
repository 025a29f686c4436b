"""Threads, Ctrl-C and the progress bar."""

import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cdtree import DecisionTreeRegressor


@pytest.fixture(scope="module")
def large():
    rng = np.random.default_rng(0)
    return rng.random((200_000, 10)), rng.random(200_000)


def test_ctrl_c_stops_a_fit_and_keeps_the_previous_tree(large):
    tree = DecisionTreeRegressor().fit([[0], [1]], [3, 4])
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    # Alternating targets give a chain of 300,000 nodes, which takes far longer than the timer.
    X = np.arange(300_000.0)[:, None].repeat(8, axis=1)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        with pytest.raises(KeyboardInterrupt) as caught:
            tree.fit(X, X[:, 0] % 2)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert caught.traceback[-1].name == "_report", "it should arrive during the fit, not after it"
    assert tree.predict([[0], [1]]).tolist() == [3, 4]
    assert tree.set_params(max_depth=2).fit(*large).get_n_leaves() == 4


@pytest.mark.parametrize("call", ["fit", "predict"])
def test_other_threads_run_meanwhile(large, call):
    X, y = large
    tree = DecisionTreeRegressor(max_depth=12, n_jobs=1).fit(X, y)
    finished = []

    def work():
        for _ in range(1 if call == "fit" else 20):
            tree.fit(X, y) if call == "fit" else tree.predict(X)
        finished.append(True)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Now only a call that gives up the GIL lets this thread go on.
    try:
        thread = threading.Thread(target=work)
        thread.start()
        ran_meanwhile = not finished
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert (ran_meanwhile, finished) == (True, [True])


def test_threads_share_one_tree(noisy):
    X = noisy[0]
    tree = DecisionTreeRegressor().fit(X, np.arange(len(X)))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda row: tree.predict(row[None])[0], X)) == list(range(len(X)))


def test_n_jobs_does_not_change_the_tree(large):
    trees = [DecisionTreeRegressor(max_depth=6, n_jobs=n).fit(*large) for n in (None, 1, 3, -1, -2)]
    for tree in trees[1:]:
        assert_array_equal(tree.tree_.value, trees[0].tree_.value)


def test_only_verbose_prints(noisy, capfd):
    DecisionTreeRegressor().fit(*noisy)
    assert tuple(capfd.readouterr()) == ("", "")
    DecisionTreeRegressor(verbose=True).fit(*noisy)
    assert "100%" in capfd.readouterr().err
