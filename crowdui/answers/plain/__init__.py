"""Tables that no platform signs: a module for each shape."""
