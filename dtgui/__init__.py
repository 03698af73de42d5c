"""Decision trees for people who live in spreadsheets."""
