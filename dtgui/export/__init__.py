"""A tree as text, code, a workbook or a report."""
