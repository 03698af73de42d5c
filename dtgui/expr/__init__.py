"""One small expression language, for formulas, branch conditions and worked maths.

Read in this order:

nodes      what an expression is
values     how numbers and dates are counted and spelled
parse      a formula's text to an expression
texts      columns of text, and Excel's rules for single texts
operators  what each operator computes, and its spelling in SQL, Python and Excel
evaluate   working an expression out over whole columns
typed      types, and Excel's conversions between them
formats    TEXT()
functions  Excel's functions, built from the operators
resolve    checking a formula, and reducing it to operators
render     writing an expression out in some language
"""
