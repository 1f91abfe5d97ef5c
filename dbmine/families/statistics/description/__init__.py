"""What `profile`, `histogram` and `audit` work out about single columns."""
