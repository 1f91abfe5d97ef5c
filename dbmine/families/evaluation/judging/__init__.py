"""What the metric functions share, and the work on their tallies."""
