#include "batch.hpp"

namespace textgauge {
namespace {

// Starting a thread costs about as much as scoring this many characters.
constexpr size_t kCharactersPerThread = 16384;

PyObject* item(nb::handle tuple, size_t index) {
    return PyTuple_GET_ITEM(tuple.ptr(), static_cast<Py_ssize_t>(index));
}

}  // namespace

Batch::Batch(const nb::tuple& systems, const nb::tuple& references, const Offsets& offsets,
             const Tokenizer& tokenizer, bool by_line, bool keep, size_t threads)
    : hypotheses_(systems),
      references_(references),
      tokenizer_(tokenizer),
      by_line_(by_line),
      keep_(keep),
      offsets_(offsets.data(), offsets.data() + offsets.size()) {
    if (offsets_.empty() || offsets_.front() != 0 || offsets_.back() != references.size() ||
        !std::is_sorted(offsets_.begin(), offsets_.end()))
        throw nb::value_error("the offsets do not partition the references");

    size_t characters = 0;
    const auto measure = [&](nb::handle texts) {
        for (size_t i = 0; i < nb::len(texts) && characters / kCharactersPerThread < threads; ++i)
            characters += text_of(item(texts, i)).size;
    };
    for (const nb::handle system : systems) {
        if (!nb::isinstance<nb::tuple>(system) || nb::len(system) != segments())
            throw nb::value_error("expected a tuple with one hypothesis for each segment");
        measure(system);
    }
    measure(references);
    // With many texts on both sides of a segment, each is read many times.
    characters *= std::max<size_t>(
        1, std::min(systems.size(), references.size() / std::max<size_t>(1, segments())));
    threads_ = std::clamp<size_t>(threads, 1, 1 + characters / kCharactersPerThread);
}

// Tuples and strings never change, and this batch keeps them alive, so reading them needs no GIL.
void Batch::gather(size_t segment, std::vector<Text>& texts) {
    texts.clear();
    const auto add = [&](nb::handle column, size_t index, size_t size) {
        if (index + 2 < size) prefetch(item(column, index + 2), 192);
        texts.push_back(text_to_tokenize(item(column, index), tokenizer_.lowercase, lowered_));
    };
    for (size_t s = 0; s < systems(); ++s) add(item(hypotheses_, s), segment, segments());
    for (size_t r = offsets_[segment]; r < offsets_[segment + 1]; ++r)
        add(references_, r, references());
}

void bind_batch(nb::module_& module) {
    nb::class_<Batch>(module, "Batch")
        .def(nb::init<const nb::tuple&, const nb::tuple&, const Batch::Offsets&, const Tokenizer&,
                      bool, bool, size_t>(),
             nb::keep_alive<1, 5>())
        .def_prop_ro("systems", &Batch::systems)
        .def_prop_ro("segments", &Batch::segments)
        .def_prop_ro("references", &Batch::references);
}

}  // namespace textgauge
