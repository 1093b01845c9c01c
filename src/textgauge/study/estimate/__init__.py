"""Prediction-powered estimates: ratings of a few segments, helped by metrics on all."""
