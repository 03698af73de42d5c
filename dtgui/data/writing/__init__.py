"""From a table to a file, with the cells that nobody touched as they were given.

`write` chooses the format. `given` finds those cells in the text that was read, and `styles` spells
the others like them. `lines` puts both back into the file's own layout. `sheet` and `parquet`
write those formats.
"""
