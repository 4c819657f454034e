"""The speed benchmark, which writes docs/speed.md."""
