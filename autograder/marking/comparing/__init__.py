"""Tells whether an answer is the reference's, in one form or another."""
