// Counts of word sequences: document frequencies, n-gram counts and co-occurrences alike.
#pragma once

#include "words.hpp"

namespace textgauge {

// A trie. A node stands for its parent's sequence and one more word, and comes after its parent.
class CountTable {
public:
    static constexpr uint32_t kRoot = 0;
    struct Node {
        uint32_t parent, word;
        double count;
    };

    // The node that follows `parent` by `word`: `add` makes it if need be, `find` gives kAbsent.
    uint32_t add(uint32_t parent, uint32_t word) {
        uint32_t& slot = slots_[slot_of(parent, word)];
        return slot != kRoot ? slot : insert(slot, parent, word);
    }
    uint32_t find(uint32_t parent, uint32_t word) const {
        if (parent == kAbsent || word == kAbsent) return kAbsent;
        const uint32_t node = slots_[slot_of(parent, word)];
        return node == kRoot ? kAbsent : node;
    }
    double count(uint32_t node) const { return node == kAbsent ? 0 : nodes_[node].count; }
    void increase(uint32_t node, double amount) { nodes_[node].count += amount; }
    void reserve(size_t nodes);
    void merge(const CountTable& other);

    // This table's number for each word of another vocabulary.
    std::vector<uint32_t> add_words(const Vocabulary& words);
    std::vector<uint32_t> find_words(const Vocabulary& words) const;

    const std::vector<Node>& nodes() const { return nodes_; }
    const Vocabulary& vocabulary() const { return vocabulary_; }

private:
    size_t slot_of(uint32_t parent, uint32_t word) const {
        auto slot = static_cast<size_t>(mix(mix(parent) + word) >> shift_);
        for (uint32_t node; (node = slots_[slot]) != kRoot; slot = (slot + 1) & (slots_.size() - 1))
            if (nodes_[node].parent == parent && nodes_[node].word == word) break;
        return slot;
    }
    uint32_t insert(uint32_t& slot, uint32_t parent, uint32_t word);

    Vocabulary vocabulary_;
    std::vector<Node> nodes_{{kAbsent, kAbsent, 0}};
    unsigned shift_ = 64 - 8;
    std::vector<uint32_t> slots_ = std::vector<uint32_t>(1 << 8);  // the root marks a free one
};

// The n-grams of a few texts, numbered among themselves, and how often each text holds each.
class NgramBags {
public:
    struct Ngram {
        uint32_t prefix, word;  // the prefix of a single word is kAbsent
    };
    struct Entry {
        uint32_t ngram, count;
    };
    struct Bag {
        const Entry *first, *last;
        size_t size() const { return static_cast<size_t>(last - first); }
        const Entry* begin() const { return first; }
        const Entry* end() const { return last; }
    };

    void fill(const std::vector<Tokens>& texts, size_t order);

    // Shorter n-grams come first: those of order n are from first_ngram(n) to first_ngram(n + 1).
    const Ngram& operator[](size_t ngram) const { return ngrams_[ngram]; }
    size_t first_ngram(size_t order) const { return first_ngram_[order - 1]; }
    size_t size() const { return first_ngram_.back(); }
    Bag bag(size_t text, size_t order) const {
        const size_t* start = &bag_start_[(order - 1) * texts_ + text];
        return {entries_.data() + start[0], entries_.data() + start[1]};
    }

    // Each n-gram's node in a table, given the table's number for each word.
    void find_nodes(const CountTable& table, const std::vector<uint32_t>& words,
                    std::vector<uint32_t>& nodes) const;

private:
    size_t texts_ = 0;
    Numbering::Storage storage_;
    std::vector<Ngram> ngrams_;
    std::vector<Entry> entries_;
    std::vector<size_t> bag_start_, first_ngram_;
    std::vector<uint32_t> at_, counts_;
};

}  // namespace textgauge
