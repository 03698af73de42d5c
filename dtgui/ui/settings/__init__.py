"""The settings above the grid and the tree.

`fields` has the controls, and `bar` the row of them. It opens `predictors` and `more`, which holds
`class_weights`. `guess` is the line above the tree while the target is a guess.
"""
