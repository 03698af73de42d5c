"""From a table and a recipe to a full tree and its cross-validation.

In order: `defaults` guesses settings. `training` settles the target and the cases, with `weights`,
and with `groups`, `times` and `copies` for the rows that `folds` must not part. `predictors`
settles the columns, helped by `screening` and `giveaway`. `fit` grows the full tree with its
`pins`, `pruning` gives its smaller trees, and `validation` scores those.
"""
