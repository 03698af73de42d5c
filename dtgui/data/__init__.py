"""Tables: reading, typing, ordering and writing them."""
