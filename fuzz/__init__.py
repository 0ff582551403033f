"""Fuzzers and sanitizers. docs/fuzzing.md describes them."""
