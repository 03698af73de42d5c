"""The first tab: the score on unseen rows beside its two yardsticks, and where the tree errs."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from dtgui.analysis.analyse import Analysis
from dtgui.analysis.metrics import FIGURES, ClassScores, NumberScores
from dtgui.analysis.model import format_quantity
from dtgui.analysis.recipe import CRITERIA
from dtgui.draw.theme import font
from dtgui.ui.controller import Controller
from dtgui.ui.metrics.basis import (
    Basis,
    ScoresPanel,
    Side,
    decimal,
    formula,
    percent,
    positive_code,
)
from dtgui.ui.metrics.matrix import ConfusionMatrix
from dtgui.ui.metrics.table import Cell, FigureTable
from dtgui.ui.style import ElidedLabel, label, tooltip

_NUMBER_FIGURES = {"r2": "R²", "rmse": "RMSE", "mae": "MAE", "rss": "RSS"}


class SummaryPanel(ScoresPanel):
    def __init__(self, controller: Controller, basis: Basis) -> None:
        super().__init__(controller, basis)
        self.cards = [Card(controller), Card(controller)]
        self.caution = label(role="error")
        self.caution.setWordWrap(True)
        self.caution.setFont(font(11))
        across = QHBoxLayout()
        across.setSpacing(16)
        for card in self.cards:
            across.addWidget(card, 1)
        layout = QVBoxLayout(self.body)
        layout.setContentsMargins(12, 4, 12, 2)
        layout.setSpacing(2)
        layout.addLayout(across, 1)
        layout.addWidget(self.caution)

    def refresh(self) -> None:
        sides = self.basis.sides()
        for position, card in enumerate(self.cards):
            card.setVisible(position < len(sides))
        for card, side in zip(self.cards, sides, strict=False):
            card.show_side(side)
        caveats = dict.fromkeys(caveat for side in sides for caveat in side.analysis.caveats)
        self.caution.setText(" ".join(caveats))
        self.caution.setVisible(bool(caveats))


class Card(QWidget):
    """One tree's headline, above its confusion matrix or its errors."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.title = ElidedLabel(role="title")
        self.values = [ElidedLabel(role=role) for role in ("score", "", "muted")]
        self.captions = [ElidedLabel(role="muted") for _ in self.values]
        headline = QGridLayout()
        headline.setVerticalSpacing(0)
        headline.setHorizontalSpacing(8)
        for column, (value, caption) in enumerate(zip(self.values, self.captions, strict=True)):
            caption.setFont(font(12))
            value.setAlignment(Qt.AlignmentFlag.AlignBottom)
            headline.addWidget(value, 0, column)
            headline.addWidget(caption, 1, column)
            headline.setColumnStretch(column, 1)
        self._predicted = label("Predicted", "muted")
        self._predicted.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom)
        self._predicted.setContentsMargins(56, 1, 0, 0)
        self._predicted.setFont(font(12))
        self.matrix = ConfusionMatrix(controller)
        self.outcomes = ElidedLabel(role="muted")
        self.outcomes.setFont(font(12))
        self.errors = FigureTable("Errors")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(1)
        layout.addWidget(self.title)
        layout.addLayout(headline)
        layout.addWidget(self._predicted)
        layout.addWidget(self.matrix, 1)
        layout.addWidget(self.outcomes)
        layout.addWidget(self.errors, 1)

    def show_side(self, side: Side) -> None:
        analysis = side.analysis
        classes = analysis.model.classes
        self.title.setVisible(bool(side.name))
        self.title.set_text(f"{side.name}: {CRITERIA[analysis.model.criterion].title}")
        self._show_headline(analysis, brief=bool(side.name))
        self._predicted.setVisible(bool(classes))
        self.matrix.setVisible(bool(classes))
        self.outcomes.setVisible(len(classes) > 2)
        self.errors.setVisible(not classes)
        if isinstance(side.scores, ClassScores):
            self.matrix.show_side(side)
            self._show_outcomes(side.scores, positive_code(analysis), classes)
        else:
            self._show_errors(analysis)

    def _show_headline(self, analysis: Analysis, brief: bool) -> None:
        training, unseen = analysis.training, analysis.validation
        figure = "accuracy" if analysis.model.classes else "rmse"
        spell = percent if analysis.model.classes else format_quantity
        judged = unseen or training
        guess = "the mean"
        if isinstance(judged, ClassScores):
            guess = f"“{analysis.model.classes[judged.commonest]}”"
        if unseen:
            first, how = spell(getattr(unseen, figure)), f"By {analysis.validation_words}."
        elif analysis.provisional:
            first, how = "…", "The tree is still being tested."
        else:
            first, how = "–", "The tree was not tested. See “Test on”, under More."
        words = ("unseen rows", "these rows") if brief else ("on unseen rows", "on these rows")
        if not analysis.model.classes:
            words = ("RMSE, unseen", "RMSE, these")
        tiles = (
            (first, words[0], f"{formula(figure)}\n{how}"),
            (
                spell(getattr(training, figure)),
                words[1],
                f"{formula(figure)}\nOn the rows that the tree learned from, so it flatters.",
            ),
            (spell(judged.baseline), f"always {guess}", formula("baseline")),
        )
        for value, caption, (text, meaning, tip) in zip(
            self.values, self.captions, tiles, strict=True
        ):
            value.setFont(font(16 if brief or len(text) > 7 else 21, bold=True))
            value.set_text(text)
            value.setAccessibleName(f"{text} {meaning}")
            caption.set_text(meaning)
            for each in (value, caption):
                each.setToolTip(tooltip(f"{text} {meaning}\n{tip}"))

    def _show_outcomes(self, scores: ClassScores, code: int, classes: tuple[str, ...]) -> None:
        figures, names = scores.of_class(code), ("tp", "fp", "fn", "tn")
        counts = " · ".join(f"{name.upper()} {getattr(figures, name):,}" for name in names)
        self.outcomes.set_text(f"{counts} for “{classes[code]}”")
        self.outcomes.setToolTip(tooltip("\n".join(FIGURES[name][1] for name in names)))

    def _show_errors(self, analysis: Analysis) -> None:
        both = (("Unseen rows", analysis.validation), ("These rows", analysis.training))
        columns = [(title, scores) for title, scores in both if isinstance(scores, NumberScores)]
        figures = list(_NUMBER_FIGURES)

        def cell(row: int, column: int) -> Cell:
            value = getattr(columns[column][1], figures[row])
            return Cell(decimal(value) if figures[row] == "r2" else format_quantity(value))

        rows = [Cell(title, formula(name)) for name, title in _NUMBER_FIGURES.items()]
        self.errors.show_cells(rows, [Cell(title) for title, _ in columns], cell)
