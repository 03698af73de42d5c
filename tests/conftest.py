import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and reference trees that may stand beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the ../shared folder of reference data")
    return SHARED
