"""Puts names and meaning on the engine's arrays.

`analyse` takes a table and a `Recipe`, runs the steps in `growing`, and gives an `Analysis`. Its
`Model` is all that `new_rows` and the exports need. `matching` says how new rows may spell
a category, and `predictions` makes columns of the answers. `explain` answers questions about it.
"""
