"""Stands over the canvas while there is no tree, and says why."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from dtgui.ui.controller import Changed, Controller, Message
from dtgui.ui.status_bar import growing_words
from dtgui.ui.style import button, label

_HOW_TO_BEGIN = (
    "Type or paste a table: a column for each thing you know, and one for the answer. "
    "The tree grows as you type."
)


class Placeholder(QFrame):
    def __init__(self, controller: Controller, canvas: QWidget) -> None:
        super().__init__(canvas)
        self.setObjectName("placeholder")
        self._controller, self._canvas = controller, canvas
        self.title = label(role="headline")
        self.text = label(role="muted")
        self.text.setWordWrap(True)
        self.again = button("Grow the tree", "primary")
        self.again.clicked.connect(controller.resume)
        self.undo = button("Undo the last change")
        self.undo.clicked.connect(controller.document.undo)
        buttons = QHBoxLayout()
        buttons.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons.addWidget(self.again)
        buttons.addWidget(self.undo)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(60, 10, 60, 10)
        layout.setSpacing(10)
        layout.addStretch()
        for line in (self.title, self.text):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(line)
        layout.addLayout(buttons)
        layout.addStretch()
        self.setAccessibleName("Why there is no tree")
        # What a first tree waits for can change with no signal.
        self._again_soon = QTimer(self, singleShot=True, interval=500)
        self._again_soon.timeout.connect(self._update)
        canvas.installEventFilter(self)
        controller.watch(Changed.TREE | Changed.WORK, self._update)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._canvas.rect())
        return False

    def _update(self) -> None:
        controller = self._controller
        has_tree = any(controller.analyses)
        self.setVisible(not has_tree)
        controller.post("growing", self._remarks() if has_tree else [])
        if has_tree or not controller.is_open:
            return
        job = controller.jobs[controller.active]
        if controller.project.table.row_count < 2:  # A new sheet is no error.
            title, text = "Your tree will appear here", _HOW_TO_BEGIN
        elif job.busy:
            title, text = "", growing_words(controller)
            self._again_soon.start()
        else:
            title, text = "There is no tree yet", job.problem
        self.title.setText(title)
        self.text.setText(text)
        self.again.setVisible(job.stopped)
        in_trouble = text == job.problem
        self.undo.setVisible(in_trouble and controller.document.undo_label is not None)
        self.raise_()

    def _remarks(self) -> list[Message]:
        """With one tree on show, the trouble of another goes to the notice bar."""
        controller, remarks = self._controller, []
        for side, job in zip(("left", "right"), controller.jobs, strict=False):
            if job.stopped:
                text = "Growing was stopped before the tree was tested and its size settled."
                return [Message(text, "Finish it", controller.resume)]
            if job.problem and not job.busy:
                remarks.append(Message(f"There is no {side} tree. {job.problem}"))
        return remarks
