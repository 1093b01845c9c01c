"""Statistics of comparison. They see rows of numbers, never text or metrics."""
