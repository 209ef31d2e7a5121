"""Holds student code to a bound on its time or memory."""
