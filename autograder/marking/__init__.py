"""Turns a submission into a result."""
