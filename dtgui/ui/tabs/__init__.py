"""What the explaining tabs and the metrics tabs are both made of."""
