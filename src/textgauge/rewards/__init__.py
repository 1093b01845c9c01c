"""Metrics as training signals: for reinforcement learning, TRL and the transformers Trainer."""
