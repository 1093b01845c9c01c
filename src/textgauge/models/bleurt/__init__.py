"""BLEURT's network, and the models that make the pairs of its pre-training."""
