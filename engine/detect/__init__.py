"""Finding landmarks on skulls and face scans."""
