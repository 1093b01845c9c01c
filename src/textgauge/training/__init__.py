"""Trains models: one loop, one kind of settings and one kind of folder for all of them."""
