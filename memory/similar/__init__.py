"""Similar issues, duplicate claims and labels. `services` is the way in; the rest loads numpy."""
