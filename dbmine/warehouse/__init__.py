"""Runs plans on PostgreSQL and Spark. The rows stay there, and only tallies come here."""
