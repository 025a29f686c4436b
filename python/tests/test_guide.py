"""The guide's code runs, and prints what the guide shows."""

import re
from pathlib import Path

from matplotlib import pyplot

GUIDE = Path(__file__).parents[2] / "docs" / "guide.md"


def test_the_guide(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names, shown = {}, 0
    for language, block in re.findall(r"```(\w+)\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL):
        if language == "python":
            exec(block, names)
        else:
            assert block in capsys.readouterr().out
            shown += 1
    pyplot.close("all")
    assert shown == 3
    assert pyplot.imread("loans.png").std() > 0.05
