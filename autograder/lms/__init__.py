"""Learning management systems: their downloads, rosters and imports."""
