"""The loops of decision trees."""
