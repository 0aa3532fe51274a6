"""`doctor`: one page, taken through each stage of a check."""
