"""Untrained generators that read bytes. Their end tokens are likely enough to be met."""

from tests.support.tiny_models import SIZES, ModelFolder

_SHAPE = {"vocab_size": 257, "max_position_embeddings": 48}


@ModelFolder
def TINY_CAUSAL(transformers, numbers):
    """It has two end tokens."""
    config = transformers.GPTJConfig(
        **_SHAPE,
        n_embd=16,
        n_layer=1,
        n_head=2,
        rotary_dim=4,
        initializer_range=0.5,
        bos_token_id=0,
        eos_token_id=0,
    )
    model = transformers.GPTJForCausalLM(config)
    model.generation_config.eos_token_id = ends = [0, numbers["."]]
    model.lm_head.bias[ends] = 3
    return model


@ModelFolder
def TINY_MASKED(transformers, numbers):
    return transformers.BertForMaskedLM(transformers.BertConfig(**SIZES, intermediate_size=8))


@ModelFolder
def TINY_POSITIONAL(transformers, numbers):
    """A causal model that numbers its positions by itself, padding included."""
    sizes = {"decoder_layers": 1, "encoder_layers": 1, "decoder_attention_heads": 2}
    config = transformers.BartConfig(
        **_SHAPE, **sizes, decoder_ffn_dim=16, d_model=16, init_std=0.5, eos_token_id=0
    )
    return transformers.BartForCausalLM(config)


@ModelFolder
def TINY_BART(transformers, numbers):
    """It has the forced tokens of BART's checkpoints, and the banned one of Marian's."""
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 16}
    config = transformers.BartConfig(
        **_SHAPE,
        **{f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in sizes.items()},
        d_model=16,
        init_std=0.5,
        eos_token_id=0,
        decoder_start_token_id=0,
        pad_token_id=1,
        bos_token_id=2,
    )
    model = transformers.BartForConditionalGeneration(config)
    model.final_logits_bias[0, :2] += 3
    model.generation_config.update(
        forced_bos_token_id=2, forced_eos_token_id=0, bad_words_ids=[[1]]
    )
    return model
