"""Data, training, export and evaluation. Training needs the `train` extra."""
