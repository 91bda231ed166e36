"""Writing a digest from the records, and grading it against them."""
