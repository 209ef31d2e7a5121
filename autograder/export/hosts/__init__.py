"""What runs on Gradescope and inside otter."""
