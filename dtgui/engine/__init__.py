"""Grows and prunes trees. Arrays in, arrays out; it knows no names."""
