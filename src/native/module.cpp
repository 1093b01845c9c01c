#include "bindings.hpp"

NB_MODULE(_native, module) {
    // Python need not free what is alive at exit, and a list of it would only alarm users.
    nanobind::set_leak_warnings(false);
    module.doc() = "Compiled loops. _native.pyi describes each.";
    textgauge::bind_inspection(module);
    textgauge::bind_tokenizer(module);
    textgauge::bind_batch(module);
    textgauge::bind_overlap(module);
    textgauge::bind_weighted(module);
    textgauge::bind_meteor(module);
    textgauge::bind_meteor15(module);
}
