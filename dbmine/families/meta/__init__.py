"""About dbmine itself."""
