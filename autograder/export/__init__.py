"""An assignment's zips, and their entry points."""
