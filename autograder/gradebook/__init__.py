"""Stored results and staff's decisions, and the grades that they make together."""
