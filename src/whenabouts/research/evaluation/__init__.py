"""Runs grounders over labelled samples and scores them."""
