"""The one-page report. Its sections run the SQL that they show."""
