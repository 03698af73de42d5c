"""From a table and a recipe to a full tree and its cross-validation.

In order: `defaults` guesses settings; `folds` shares rows out; `training` settles the target and
the rows; `predictors` settles the columns, helped by `screening` and `giveaway`; `fit` grows the
full tree with its `pins`; `pruning` gives its smaller trees; `validation` scores those.
"""
