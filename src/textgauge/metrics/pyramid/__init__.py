"""The Pyramid method: how much of the content of the references an output holds."""
