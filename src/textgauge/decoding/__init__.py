"""Search for likely or random token sequences, over any model that can take one step."""
