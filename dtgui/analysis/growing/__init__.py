"""From a table and a recipe to a validated tree: target, predictors, pins, growth and size."""
