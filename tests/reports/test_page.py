import re

import numpy as np
import pytest
from sklearn.metrics import roc_curve

from distress.evaluation.metrics import Estimate, Predictions
from distress.reports import NOTICE, Code, Note, Plot, Report, Section, Table
from distress.reports.classification import confusion_figure, curves_figure

MARKUP = '"><b onclick=x>$\\frac{'


def test_every_string_stays_text_and_nothing_is_loaded(tmp_path):
    figure = confusion_figure({MARKUP: np.array([[3, 1], [0, 2]])}, [MARKUP, "other"])
    blocks = [MARKUP, Note(MARKUP), Code(MARKUP), Table([MARKUP], [[MARKUP]], MARKUP), Plot(figure, MARKUP)]
    Report(MARKUP, [Section(MARKUP, blocks)] * 4, MARKUP).save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<b " not in page
    assert page.count(NOTICE) == 1
    assert set(re.findall(r'(?:src|href)="(#|\w+)', page)) == {"#", "data"}


def test_cells_are_formatted_by_their_type():
    table = Table(list("abcde"), [[12345, np.float32(0.5), float("nan"), Estimate(0.5, 0.25, 0.75), "007"]])
    assert table.cells == [["12,345", "0.500", "–", "0.500 [0.250, 0.750]", "007"]]
    assert table.numeric == [True, True, True, True, False]


def test_the_roc_curve_is_scikit_learns():
    random = np.random.default_rng(0)
    truth, scores = random.random(100) < 0.5, random.random(100).round(1)
    line = curves_figure({"model": Predictions.of(truth, scores)}).axes[0].lines[0]
    assert pytest.approx(np.array(roc_curve(truth, scores, drop_intermediate=False)[:2])) == line.get_xydata().T
