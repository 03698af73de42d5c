"""From a file to a table: cells as typed, then layout, then kinds.

`read` chooses the format. The cells come from `delimited` (through `gather`), `workbook` (after
`survey`), `arrow` or `frames`. For the first two, `rows` finds the table with `layout` and
`extras`. `columns` then names and types the columns of every format.
"""
