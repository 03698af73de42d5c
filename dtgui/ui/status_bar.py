"""The table's size, passing remarks, and the progress of long work."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from dtgui.engine import compiled
from dtgui.feedback import plural
from dtgui.ui.controller import Changed, Controller
from dtgui.ui.style import ElidedLabel, button, label

# Work that is over within one tick never shows, so quick edits do not flicker.
_TICK_MS = 200
_STEPS = 1000


def growing_words(controller: Controller) -> str:
    """What the tree is waiting for."""
    if not compiled.ready():
        return "Preparing the engine, which happens only on the first launch…"
    shown = controller.analysis
    if shown and shown.provisional and shown.table is controller.project.table:
        return "Testing the tree on unseen rows…"
    return "Growing the tree…"


class StatusBar(QStatusBar):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.summary = label(role="muted")
        self.remark = ElidedLabel()
        self.work = label(role="muted")
        self.progress = QProgressBar(textVisible=False, maximum=_STEPS)
        self.progress.setFixedWidth(160)
        self.progress.setAccessibleName("Progress")
        self.cancel = button("Cancel", "link")
        self.cancel.clicked.connect(controller.cancel)
        self.setSizeGripEnabled(False)
        self.setContentsMargins(10, 0, 8, 0)
        self.setFixedHeight(26)
        self.remark.setContentsMargins(16, 0, 0, 0)
        # Permanent, or Qt would hide them behind each menu item's empty status tip.
        self.addPermanentWidget(self.summary)
        self.addPermanentWidget(self.remark, 1)
        for widget in (self.work, self.progress, self.cancel):
            self.addPermanentWidget(widget)

        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._show_work)
        controller.watch(Changed.WORK, self._watch)
        controller.watch(Changed.STATUS, lambda: self.remark.set_text(controller.status_text))
        controller.watch(Changed.PROJECT, self._show_size)
        self._show_work()

    @property
    def working(self) -> bool:
        return self._controller.queue.busy or self._controller.busy

    def _show_size(self) -> None:
        table = self._controller.project.table
        sizes = plural(table.row_count, "row"), plural(len(table.columns), "column")
        self.summary.setText(" · ".join(sizes))

    def _watch(self) -> None:
        if not self.working:
            self._timer.stop()
            self._show_work()
        elif not self._timer.isActive():
            self._timer.start()

    def _show_work(self) -> None:
        controller = self._controller
        growing = [job.worker.ticket for job in controller.jobs if job.busy]
        ticket = controller.queue.ticket or next(iter(growing), None)
        for widget in (self.work, self.progress, self.cancel):
            widget.setVisible(ticket is not None)
        if ticket:
            self.work.setText(ticket.label or growing_words(controller))
            # With no share reported yet, the bar just shows that something is going on.
            self.progress.setMaximum(_STEPS if ticket.share else 0)
            self.progress.setValue(round(ticket.share * _STEPS))
