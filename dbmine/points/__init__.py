"""What all functions of distances share: their options, their rows as points, and their kinds of result."""
