"""Reads code without running it."""
