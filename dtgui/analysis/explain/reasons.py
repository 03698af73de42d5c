from dtgui.analysis.criteria import CRITERIA  # shim
from dtgui.analysis.explain.wording import *  # noqa: F403  # shim

SHORT_TITLES = {name: row.score_title for name, row in CRITERIA.items()}  # shim
