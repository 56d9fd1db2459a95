"""Naive Bayes that lives in the database."""
