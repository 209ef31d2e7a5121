"""From a submission's text to its functions, keeping all that can be kept."""
