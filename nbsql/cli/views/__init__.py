"""Models and their results, laid out for a person, for CSV and for JSON."""
