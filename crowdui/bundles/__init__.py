"""The files for Mechanical Turk, Turkle and Label Studio."""
