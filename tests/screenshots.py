"""Makes every picture in docs/images from the real program: python -m tests.screenshots"""

import os
import tempfile
from pathlib import Path

from dtgui import grow
from dtgui.samples import open_sample
from dtgui.ui.app import show
from tests.driving import click_button, click_tab, discard, settle, wait_until
from tests.explaining import select

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def age_node(window):
    select(window, (1,))


def three_steps(window):
    click_tab(window, "Worked maths")
    for text in ("Step by step", "Next step", "Next step", "Next step"):
        click_button(window, text)
        settle(window)


def two_trees(window):
    click_button(window, "Compare")


def photograph(name, sample, pose):
    window = show()
    window.resize(1366, 800)
    window.files.open_project(open_sample(sample))
    settle(window)
    pose(window)
    settle(window)
    wait_until(lambda: not any(canvas.animation.running for canvas in window.canvas.canvases))
    window.grab().save(str(IMAGES / f"{name}.png"), quality=0)  # as small as PNG gets
    discard(window)


def main():
    with tempfile.TemporaryDirectory() as home:
        # The user's own layout, theme and recent files stay out of the pictures.
        os.environ.update(
            dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"), home)
        )
        os.environ.update(QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="1")
        photograph("window", "titanic", age_node)
        photograph("steps", "weather", three_steps)
        photograph("compare", "titanic", two_trees)
        titanic = Path(__file__).parents[1] / "resources" / "samples" / "titanic.csv"
        grow(titanic, target="survived", size=6).export(IMAGES / "titanic-tree.svg")


if __name__ == "__main__":
    main()
