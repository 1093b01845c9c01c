// Numbered texts, tables of counts, and the loops of CIDEr, NIST and PARENT.
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "weighted.hpp"

namespace textgauge {
namespace {

using Released = nb::call_guard<nb::gil_scoped_release>;

constexpr size_t kHighestOrder = 100;

void check_order(size_t order) {
    if (order < 1 || order > kHighestOrder) throw nb::value_error("n-gram order out of range");
}

void add_token(Words& words, nb::handle token) {
    const Text text = text_of(token);
    if (text.ascii) return words.add_token({static_cast<const char*>(text.data), text.size});
    const nb::bytes bytes = utf8_of(token);
    words.add_token({bytes.c_str(), bytes.size()});
}

void extend(Words& words, nb::handle texts) {
    for (const nb::handle text : texts) {
        for (const nb::handle token : text) add_token(words, token);
        words.end_text();
    }
}

void read_texts(Words& words, const Tokenizer& tokenizer, const nb::tuple& texts) {
    nb::list owner;
    const nb::gil_scoped_release released;
    TokenWriter writer(tokenizer);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(texts.ptr()); ++i) {
        writer.clear();
        writer.append(
            text_to_tokenize(PyTuple_GET_ITEM(texts.ptr(), i), tokenizer.lowercase, owner));
        for (size_t k = 0; k < writer.count(); ++k) words.add_token(writer[k]);
        words.end_text();
    }
}

void replace(Words& words, nb::handle replacements) {
    Words numbered;
    extend(numbered, replacements);
    words.replace(numbered);
}

nb::list spellings(const Vocabulary& vocabulary) {
    nb::list result;
    for (size_t k = 0; k < vocabulary.size(); ++k) result.append(string_of(vocabulary[k]));
    return result;
}

Array<int64_t> lengths(const Words& words) {
    Array<int64_t> result = new_array<int64_t>({words.size()});
    for (size_t k = 0; k < words.size(); ++k)
        result.data()[k] = static_cast<int64_t>(words[k].size);
    return result;
}

void construct(CountTable* self, nb::handle sequences, const std::vector<double>& counts) {
    Words keys;
    extend(keys, sequences);
    if (keys.size() != counts.size()) throw nb::value_error("expected a count for each sequence");
    if (!std::all_of(counts.begin(), counts.end(), [](double count) { return count >= 0; }))
        throw nb::value_error("a count is negative");
    CountTable table;
    const std::vector<uint32_t> words = table.add_words(keys.vocabulary());
    for (size_t k = 0; k < keys.size(); ++k) {
        uint32_t node = CountTable::kRoot;
        for (const uint32_t word : keys[k]) node = table.add(node, words[word]);
        table.increase(node, counts[k]);
    }
    new (self) CountTable(std::move(table));
}

nb::dict as_dict(const CountTable& table) {
    const nb::list words = spellings(table.vocabulary());
    std::vector<nb::object> keys{nb::tuple()};
    nb::dict result;
    for (size_t k = 1; k < table.nodes().size(); ++k) {
        const CountTable::Node node = table.nodes()[k];
        keys.push_back(keys[node.parent] + nb::make_tuple(words[node.word]));
        if (node.count > 0) result[keys.back()] = node.count;
    }
    return result;
}

double least(const CountTable& table) {
    double found = 0;
    for (const CountTable::Node& node : table.nodes())
        if (node.count > 0 && (found == 0 || node.count < found)) found = node.count;
    return found;
}

bool exceeds_a_prefix(const CountTable& table) {
    return std::any_of(table.nodes().begin() + 1, table.nodes().end(), [&](const auto& node) {
        return node.parent != CountTable::kRoot && table.count(node.parent) > 0 &&
               node.count > table.count(node.parent);
    });
}

CountTable merged(const CountTable& first, const CountTable& second) {
    CountTable result = first;
    result.merge(second);
    return result;
}

template <class Fill>
Array<double> filled(std::initializer_list<size_t> shape, Fill fill) {
    Array<double> result = new_array<double>(shape);
    double* const out = result.data();
    {
        const nb::gil_scoped_release released;
        fill(out);
    }
    return result;
}

Array<double> cider(const Layout& layout, const CountTable& frequencies, double documents,
                    bool defended, size_t threads) {
    return filled({layout.systems(), layout.references()}, [&](double* out) {
        cider_similarities(layout, frequencies, documents, defended, threads, out);
    });
}

Array<double> mean_cider(const Layout& layout, const CountTable& frequencies, double documents,
                         bool defended, const Given<double>& weights, size_t threads) {
    if (weights.size() != layout.references())
        throw nb::value_error("expected a weight for each reference");
    return filled({layout.systems(), layout.segments()}, [&](double* out) {
        mean_cider_similarities(layout, frequencies, documents, defended, weights.data(), threads,
                                out);
    });
}

Array<double> nist(const Layout& layout, const CountTable& counts, double words, size_t order,
                   bool each_alone, size_t threads) {
    check_order(order);
    const size_t rows = each_alone ? layout.references() : layout.segments();
    return filled({layout.systems(), rows, 3 + 2 * order}, [&](double* out) {
        nist_information(layout, counts, words, order, each_alone, threads, out);
    });
}

Array<double> parent(const Layout& layout, const CountTable* cooccurrences, size_t threads) {
    return filled({layout.systems(), layout.references(), kParentWidth},
                  [&](double* out) { parent_overlap(layout, cooccurrences, threads, out); });
}

CountTable checked_count_ngrams(const Layout& layout, size_t order, bool once_a_segment) {
    check_order(order);
    return count_ngrams(layout, order, once_a_segment);
}

}  // namespace

void bind_weighted(nb::module_& module) {
    nb::class_<Words>(module, "Words")
        .def(nb::init<>())
        .def("copy", [](const Words& words) { return words; })
        .def("read", &read_texts)
        .def("extend", &extend)
        .def("replace", &replace)
        .def("vocabulary", [](const Words& words) { return spellings(words.vocabulary()); })
        .def("lengths", &lengths);
    nb::class_<Layout>(module, "Layout")
        .def(nb::init<const Words&, size_t, std::vector<size_t>, std::vector<size_t>>(),
             nb::keep_alive<1, 2>());
    nb::class_<CountTable>(module, "CountTable")
        .def("__init__", &construct)
        .def("__add__", &merged, Released())
        .def("as_dict", &as_dict)
        .def("least", &least)
        .def("exceeds_a_prefix", &exceeds_a_prefix);
    module.def("count_ngrams", &checked_count_ngrams, Released());
    module.def("count_cooccurrences", &count_cooccurrences, Released());
    module.def("cider_similarities", &cider);
    module.def("mean_cider_similarities", &mean_cider);
    module.def("nist_information", &nist);
    module.def("parent_overlap", &parent, nb::arg(), nb::arg().none(), nb::arg());
    module.def("parent_evidence", &parent_evidence, nb::arg(), nb::arg().none());
}

}  // namespace textgauge
