"""The process that players dial. It admits them, starts maps, and keeps the server's state."""
