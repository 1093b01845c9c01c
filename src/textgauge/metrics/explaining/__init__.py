"""What counted in each segment. A metric imports its part only when it is asked to explain."""
