from dtgui.ui.widgets.charts import Chart  # shim

curve, write = Chart.curve, Chart.write  # shim
