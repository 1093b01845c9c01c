#include "counts.hpp"

#include <stdexcept>
#include <utility>

#include "ngrams.hpp"

namespace textgauge {

uint32_t CountTable::insert(uint32_t& slot, uint32_t parent, uint32_t word) {
    if (nodes_.size() >= INT32_MAX) throw std::length_error("too many distinct n-grams");
    const auto node = static_cast<uint32_t>(nodes_.size());
    nodes_.push_back({parent, word, 0});
    slot = node;
    if (2 * nodes_.size() > slots_.size()) reserve(slots_.size() * 2);
    return node;
}

void CountTable::reserve(size_t nodes) {
    nodes_.reserve(nodes);
    size_t slots = slots_.size();
    // Sparse while it fits in the cache, since every collision is a mispredicted branch.
    for (; slots < std::max(2 * nodes, std::min<size_t>(8 * nodes, 1 << 17)); slots *= 2) --shift_;
    slots_.assign(slots, kRoot);
    for (uint32_t k = 1; k < nodes_.size(); ++k)
        slots_[slot_of(nodes_[k].parent, nodes_[k].word)] = k;
}

void CountTable::merge(const CountTable& other) {
    const std::vector<uint32_t> words = add_words(other.vocabulary_);
    std::vector<uint32_t> own(other.nodes_.size(), kRoot);
    for (size_t k = 1; k < own.size(); ++k) {
        const Node node = other.nodes_[k];
        own[k] = add(own[node.parent], words[node.word]);
        increase(own[k], node.count);
    }
}

std::vector<uint32_t> CountTable::add_words(const Vocabulary& words) {
    std::vector<uint32_t> ids(words.size());
    for (size_t k = 0; k < ids.size(); ++k) ids[k] = vocabulary_.add(words[k]);
    return ids;
}

std::vector<uint32_t> CountTable::find_words(const Vocabulary& words) const {
    std::vector<uint32_t> ids(words.size());
    for (size_t k = 0; k < ids.size(); ++k) ids[k] = vocabulary_.find(words[k]);
    return ids;
}

// An n-gram is numbered as the pair of its first n - 1 tokens' number and its last token.
void NgramBags::fill(const std::vector<Tokens>& texts, size_t order) {
    size_t tokens = 0;
    for (const Tokens text : texts) tokens += text.size;
    if (tokens * order >= INT32_MAX) throw std::length_error("too many tokens in one segment");
    texts_ = texts.size();
    at_.assign(tokens, kAbsent);
    bag_start_.assign(1, 0);
    first_ngram_.assign(1, 0);
    Ngram* const ngrams = room(ngrams_, tokens * order);
    Entry* const entries = room(entries_, tokens * order + 1);
    uint32_t* const counts = room(counts_, tokens * order);  // all zero between texts
    size_t used = 0;
    for (size_t n = 1; n <= order; ++n) {
        Numbering numbering(storage_, tokens);
        const auto first = static_cast<uint32_t>(size());
        uint32_t* at = at_.data();
        for (size_t t = 0; t < texts_; ++t) {
            const Tokens text = texts[t];
            const size_t places = ngram_count(text.size, n);
            for (size_t i = 0; i < places; ++i)
                at[i] = numbering.number({uint64_t{at[i]} << 32 | text[i + n - 1]}) + first;
            // A text that repeats no shorter n-gram repeats none of these.
            if (n > 1 && bag(t, n - 1).size() > places) {
                for (size_t i = 0; i < places; ++i) entries[used++] = {at[i], 1};
            } else {
                for (size_t i = 0; i < places; ++i) ++counts[at[i]];
                for (size_t i = 0; i < places; ++i) {
                    const uint32_t count = std::exchange(counts[at[i]], 0);
                    entries[used] = {at[i], count};
                    used += count > 0;
                }
            }
            bag_start_.push_back(used);
            at += text.size;
        }
        for (uint32_t k = 0; k < numbering.size(); ++k) {
            const uint64_t key = storage_.keys[k + 1].low;
            ngrams[first + k] = {static_cast<uint32_t>(key >> 32), static_cast<uint32_t>(key)};
        }
        first_ngram_.push_back(first + numbering.size());
    }
}

void NgramBags::find_nodes(const CountTable& table, const std::vector<uint32_t>& words,
                           std::vector<uint32_t>& nodes) const {
    nodes.resize(size());
    for (size_t g = 0; g < size(); ++g) {
        const auto [prefix, word] = ngrams_[g];
        nodes[g] = table.find(prefix == kAbsent ? CountTable::kRoot : nodes[prefix], words[word]);
    }
}

}  // namespace textgauge
