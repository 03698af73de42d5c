"""One small expression language, for formulas, branch conditions and worked maths."""
