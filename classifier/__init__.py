"""Cuts messages into sentences and labels each as inclusive, exclusive or neutral."""
