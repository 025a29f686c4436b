"""Threads, Ctrl-C and the progress bar."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cdtree import DecisionTreeClassifier, DecisionTreeRegressor, _progress


@pytest.fixture(scope="module")
def large():
    rng = np.random.default_rng(0)
    return rng.random((200_000, 10)), rng.random(200_000)


@pytest.fixture
def interrupt(monkeypatch):
    """Presses Ctrl-C the first time that the library calls back, and says how often it did."""

    class Bar:
        n, calls = 0, 0

        def update(self, _step):
            self.calls += 1
            signal.raise_signal(signal.SIGINT)

        def close(self):
            pass

    def press():
        monkeypatch.setattr(_progress._build, "bar", bar := Bar())
        return bar

    # A process that a shell starts in the background ignores the signal.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield press
    signal.signal(signal.SIGINT, inherited)


def test_ctrl_c_stops_a_fit_and_keeps_the_previous_tree(large, interrupt):
    tree = DecisionTreeRegressor().fit([[0], [1]], [3, 4])
    bar = interrupt()
    with pytest.raises(KeyboardInterrupt):
        tree.fit(*large)
    assert bar.calls == 1
    assert tree.predict([[0], [1]]).tolist() == [3, 4]
    assert tree.set_params(max_depth=2).fit(*large).get_n_leaves() == 4


@pytest.mark.parametrize("call", ["predict", "apply", "decision_path"])
def test_ctrl_c_stops_a_long_prediction(call, interrupt):
    X = np.arange(2000.0)[:, None]
    tree = DecisionTreeRegressor().fit(X, X[:, 0] % 2)
    bar = interrupt()
    with pytest.raises(KeyboardInterrupt):
        getattr(tree, call)(X.repeat(50, axis=0))
    assert bar.calls == 1
    assert tree.predict(X[:2]).tolist() == [0, 1]


def test_a_refit_is_seen_whole_by_other_threads():
    X, tree, done = [[0], [1]], DecisionTreeClassifier(n_jobs=1), threading.Event()
    tree.fit(X, [0, 1])

    def serve():
        while not done.is_set():
            first, second = tree.predict(X)
            assert (second - first, len(tree.classes_), tree.n_features_in_) == (1, 2, 1)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    with ThreadPoolExecutor(3) as pool:
        servers = [pool.submit(serve) for _ in range(3)]
        try:
            for label in range(300):
                tree.set_params(n_jobs=1 + label % 2).fit(X, [label, label + 1])
                assert tree.set_params(n_jobs=3).predict(X).tolist() == [label, label + 1]
        finally:
            done.set()
            sys.setswitchinterval(interval)
    assert [server.result() for server in servers] == [None] * 3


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


WITHOUT_EXECUTABLE_MEMORY = """
import ctypes, mmap, sys

PR_SET_MDWE = 65
if ctypes.CDLL(None).prctl(PR_SET_MDWE, *map(ctypes.c_ulong, (1, 0, 0, 0))):
    sys.exit(77)
try:
    mmap.mmap(-1, 4096, prot=mmap.PROT_WRITE | mmap.PROT_EXEC)
except PermissionError:
    import cdtree

    tree = cdtree.DecisionTreeClassifier(verbose=True).fit([[1], [2], [3]], ["a", "a", "b"])
    print(*tree.predict([[0], [9]]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="uses prctl")
def test_it_runs_where_writable_executable_memory_is_denied():
    run = subprocess.run([sys.executable, "-c", WITHOUT_EXECUTABLE_MEMORY], capture_output=True, text=True)
    if run.returncode == 77:
        pytest.skip("Linux before 6.3 cannot deny such memory")
    assert (run.returncode, run.stdout) == (0, "a b\n"), run.stderr
    assert "100%" in run.stderr


def test_only_verbose_prints(noisy, capfd):
    DecisionTreeRegressor().fit(*noisy)
    assert tuple(capfd.readouterr()) == ("", "")
    DecisionTreeRegressor(verbose=True).fit(*noisy)
    assert "100%" in capfd.readouterr().err
