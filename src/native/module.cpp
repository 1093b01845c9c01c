#include "bindings.hpp"

NB_MODULE(_native, module) {
    module.doc() = "Compiled loops. _native.pyi describes each.";
    textgauge::bind_inspection(module);
    textgauge::bind_tokenizer(module);
    textgauge::bind_batch(module);
    textgauge::bind_overlap(module);
    textgauge::bind_weighted(module);
    textgauge::bind_meteor(module);
    textgauge::bind_meteor15(module);
}
