"""Fitting the constants that the product uses."""
