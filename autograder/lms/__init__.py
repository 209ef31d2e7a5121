"""Learning management systems, a module for each: its download, roster, import and hand-back."""
