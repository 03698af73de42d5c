"""The bar of settings above the grid and the tree."""
