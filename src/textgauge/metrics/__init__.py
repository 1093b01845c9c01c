"""The metrics, the protocol that they follow, and the registry that finds them."""
