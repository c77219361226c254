"""The papers' models, and vision language models."""
