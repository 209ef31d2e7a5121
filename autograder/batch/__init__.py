"""What a grader does."""
