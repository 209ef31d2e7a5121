"""Runs the autograder on platforms that `make test` cannot reach. See docs/platforms.md."""
