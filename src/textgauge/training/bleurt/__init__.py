"""BLEURT's recipe: synthetic pairs, their signals, pre-training and fine-tuning."""
