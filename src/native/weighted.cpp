#include "weighted.hpp"

#include <stdexcept>

#include "ngrams.hpp"

namespace textgauge {
namespace {

bool are_offsets(const std::vector<size_t>& offsets) {
    return !offsets.empty() && offsets.front() == 0 &&
           std::is_sorted(offsets.begin(), offsets.end());
}

}  // namespace

Layout::Layout(const Words& words, size_t systems, std::vector<size_t> references,
               std::vector<size_t> records)
    : words_(words),
      systems_(systems),
      references_(std::move(references)),
      records_(std::move(records)) {
    if (!are_offsets(references_) ||
        !(records_.empty() || (are_offsets(records_) && records_.size() == references_.size())) ||
        !(words.size() == first_value() + this->records() || has_names()))
        throw std::invalid_argument("the offsets do not partition the texts");
}

void Layout::gather(size_t segment, std::vector<Tokens>& texts) const {
    texts.clear();
    for (size_t s = 0; s < systems_; ++s) texts.push_back(hypothesis(s, segment));
    for (size_t r = references_[segment]; r < references_[segment + 1]; ++r)
        texts.push_back(reference(r));
}

CountTable count_ngrams(const Layout& layout, size_t order, bool once_a_segment) {
    CountTable table;
    // Growing from nothing takes a small corpus as long as counting it.
    table.reserve(std::min<size_t>(32 * layout.references(), 1 << 16));
    const std::vector<uint32_t> words = table.add_words(layout.vocabulary());
    std::vector<uint32_t> nodes, met_in;  // for each node, its latest segment plus one
    for (size_t i = 0; i < layout.segments(); ++i) {
        const auto stamp = static_cast<uint32_t>(i + 1);
        for (size_t r = layout.first_reference(i); r < layout.first_reference(i + 1); ++r) {
            const Tokens text = layout.reference(r);
            nodes.assign(text.size, CountTable::kRoot);
            uint32_t* const met = room(met_in, table.nodes().size() + order * text.size);
            for (size_t n = 1; n <= order; ++n)
                for (size_t k = 0; k < ngram_count(text.size, n); ++k) {
                    const uint32_t node = nodes[k] = table.add(nodes[k], words[text[k + n - 1]]);
                    table.increase(node, !once_a_segment | (met[node] != stamp));
                    met[node] = stamp;
                }
        }
    }
    return table;
}

}  // namespace textgauge
