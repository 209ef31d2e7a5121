"""Grades an existing nbgrader assignment from its source folder."""
