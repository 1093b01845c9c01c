"""Trains the convolutional classifiers, and judges any classifier."""
