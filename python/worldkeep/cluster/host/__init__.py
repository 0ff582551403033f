"""The process that runs one map."""
