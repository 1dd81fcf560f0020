"""The pair-programming partner."""
