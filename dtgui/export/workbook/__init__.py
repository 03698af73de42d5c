"""An Excel workbook that shows its working."""
