"""The language models that word the partner's replies."""
