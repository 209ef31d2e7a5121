"""Where student code runs. Only data crosses between it and the grader."""
