"""What compare.py runs beside worldkeep, and how it reports. ../README.md describes them."""
