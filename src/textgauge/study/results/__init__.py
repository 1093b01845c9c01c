"""What ratings say: agreement, a tested ranking of the systems, and the raters."""
