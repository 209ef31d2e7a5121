"""Grades an existing otter assignment, from its autograder zip or its notebook."""
