"""Other tools' courses."""
