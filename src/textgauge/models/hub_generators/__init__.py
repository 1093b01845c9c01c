"""The causal and encoder-decoder models of transformers, as generators."""
