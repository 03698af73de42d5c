"""The tree on screen.

Read in this order:
- `camera`, `folding` and `animation`: what is in view, what is unfolded, and how cards move.
- `canvas` shows one tree, `overview` maps it, and `frame` gives it a heading.
- `legend_bar`, `search` and `view_menu`: the strip above the trees, and its commands.
- `pane` keeps them all in step with the controller.
"""
