"""Holds student code to the library rule, and notices tampering."""
