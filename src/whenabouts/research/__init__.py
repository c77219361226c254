"""The papers' models, and what trains and scores them."""
