"""Counts the work, or follows the memory, of student code as it runs in a worker."""
