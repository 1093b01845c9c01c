"""Runs tasks on Dask distributed. Only `engine.spread` imports this, once a cluster is named."""
