"""Parts that several panes share.

Read `layouts`, then `cells` and the `listing` that shows them, then `plotting`.
"""
