"""The quiet bars: guesses and warnings, each with its remedy, and errors."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from dtgui.ui.commands import literal
from dtgui.ui.controller import ERROR, Changed, Controller, Message
from dtgui.ui.style import ElidedLabel, button, label

_MOST_LISTED = 50
_TALLEST_LIST = 170
# News comes first. Within it, remarks on the tree give way to anything about the user's data.
_PRECEDENCE = {"settings": -1, "change 0": 1, "change 1": 1, "tree": 2}


class NoticeBar(QFrame):
    """One line, however many notices there are, until the user asks for the rest."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.setObjectName("notice_bar")
        self._controller = controller
        self._dismissed: set[str] = set()
        self._expanded = False
        self._listed: list[Message] = []

        self._lines = QScrollArea(widgetResizable=True)
        self._lines.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._lines.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.more = button("", "link")
        self.more.clicked.connect(self._toggle)
        self.dismiss = button("×", "flat")
        self.dismiss.setAccessibleName("Dismiss the notices")
        self.dismiss.setToolTip("Hide these notices. View ▸ Show notices brings them back.")
        self.dismiss.clicked.connect(self._dismiss)
        _lay_out(self, self._lines, self.more, self.dismiss)
        self.setAccessibleName("Notices")
        controller.watch(Changed.MESSAGES, self._follow_messages)
        self._update()

    @property
    def notices(self) -> list[Message]:
        """All but errors and those dismissed."""
        topics, news = self._controller.messages, self._controller.news
        return [
            message
            for topic in sorted(
                topics, key=lambda each: (each not in news, _PRECEDENCE.get(each, 0))
            )
            for message in topics[topic]
            if topic != ERROR and message.text not in self._dismissed
        ]

    def show_all(self) -> None:
        self._dismissed.clear()
        self._expanded = True
        self._update()
        if not self.notices:
            self._controller.status("There are no notices.")

    def _follow_messages(self) -> None:
        if Changed.FILE in self._controller.changed:
            self._dismissed.clear()
            self._expanded = False
        self._update()

    def _toggle(self) -> None:
        self._expanded = not self._expanded
        self._update()

    def _dismiss(self) -> None:
        self._dismissed.update(message.text for message in self.notices)
        self._expanded = False
        self._update()

    def _update(self) -> None:
        notices = self.notices
        self.setVisible(bool(notices))
        self.more.setVisible(len(notices) > 1)
        self.more.setText("Show less" if self._expanded else f"{len(notices) - 1:,} more")
        listed = notices[: _MOST_LISTED if self._expanded else 1]
        if self._expanded and len(notices) > len(listed):
            listed.append(Message(f"… and {len(notices) - len(listed):,} more."))
        before, self._listed = self._listed, listed
        if [(m.text, m.link) for m in before] != [(m.text, m.link) for m in listed]:
            self._fill()

    def _fill(self) -> None:
        lines = QWidget()
        lines.setObjectName("notice_lines")
        layout = QVBoxLayout(lines)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for position, message in enumerate(self._listed):
            line = QHBoxLayout()
            line.setSpacing(4)
            text = ElidedLabel(message.text)
            text.setMinimumHeight(22)
            line.addWidget(text)
            if message.link:
                link = button(message.link, "link")
                link.clicked.connect(lambda _=False, position=position: self._follow(position))
                line.addWidget(link)
            line.addStretch()
            layout.addLayout(line)
        # The click that brought us here may still be running in one of the old lines.
        if old := self._lines.takeWidget():
            old.setParent(self)
            old.hide()
            old.deleteLater()
        self._lines.setWidget(lines)
        self._lines.setFixedHeight(min(lines.sizeHint().height(), _TALLEST_LIST))

    def _follow(self, position: int) -> None:
        if follow := self._listed[position].follow:
            follow()


class ErrorBar(QFrame):
    """Why the last action failed. It goes with the next change."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.setObjectName("error_bar")
        self.hide()
        self._controller = controller
        self.text = label(role="error")
        self.text.setWordWrap(True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        dismiss = button("×", "flat")
        dismiss.setAccessibleName("Dismiss the error")
        dismiss.clicked.connect(lambda: controller.post(ERROR, []))
        self.link = button("", "link")
        self.link.clicked.connect(self._follow)
        _lay_out(self, self.text, self.link, dismiss)
        controller.watch(Changed.MESSAGES, self._update)

    def _update(self) -> None:
        (self._error,) = self._controller.messages.get(ERROR) or [Message("")]
        self.text.setText(self._error.text)
        self.link.setText(literal(self._error.link))
        self.link.setVisible(bool(self._error.link))
        self.setVisible(bool(self._error.text))

    def _follow(self) -> None:
        if self._error.follow:
            self._error.follow()


def _lay_out(bar: QFrame, main: QWidget, *buttons: QWidget) -> None:
    layout = QHBoxLayout(bar)
    layout.setContentsMargins(12, 2, 8, 2)
    layout.addWidget(main, 1)
    for each in buttons:
        layout.addWidget(each, 0, Qt.AlignmentFlag.AlignTop)
