"""The grader's side of a worker: it confines, starts and limits it."""
