"""Reads what a sentence asks, beside the event that it asks about."""
