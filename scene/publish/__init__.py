"""The release pack of a case's finished face."""
