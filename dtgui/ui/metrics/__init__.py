"""Scores and their charts.

`basis` chooses the rows and the class that all tabs speak of, and `pane` holds the tabs: `headline`
with its `matrix`, `details`, `size`, `curves` and `importance`. `figures` words their cells.
"""
