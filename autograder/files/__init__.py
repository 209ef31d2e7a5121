"""Courses, archives, notebooks, tables and times, read and written."""
