"""Compares the server and its clients with the model."""
