"""The baseline generator: one network with interchangeable parts."""
