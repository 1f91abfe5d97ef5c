"""What all learners share: their declaration, their rows, and the run that fits them."""
