"""Neural models. Importing a module here loads no PyTorch: that waits until a model is used."""
