from dtgui.ui.widgets.charts import *  # noqa: F403  # shim
