"""Plain data: what is asked, handed in and scored."""
