"""What crosses between the grader and a worker. It is data, and never pickle."""
