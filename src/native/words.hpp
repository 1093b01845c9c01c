// Texts as numbers that hold across segments, for the metrics whose weights come from a corpus.
#pragma once

#include <string>
#include <string_view>

#include "segment.hpp"

namespace textgauge {

constexpr uint32_t kAbsent = UINT32_MAX;

// Numbers words from zero. Whole words are compared, so it is exact.
class Vocabulary {
public:
    uint32_t add(std::string_view word);
    uint32_t find(std::string_view word) const;  // kAbsent if it was never added

    size_t size() const { return starts_.size() - 1; }
    std::string_view operator[](size_t id) const {
        return {bytes_.data() + starts_[id], starts_[id + 1] - starts_[id]};
    }

private:
    struct Slot {
        uint32_t hash = 0, id = kAbsent;
    };
    size_t slot_of(std::string_view word, uint32_t hash) const;

    std::string bytes_;
    std::vector<size_t> starts_{0};
    std::vector<Slot> slots_ = std::vector<Slot>(64);
};

// A list of tokenised texts with one vocabulary.
class Words {
public:
    void add_token(std::string_view token) { ids_.push_back(vocabulary_.add(token)); }
    void end_text() { starts_.push_back(ids_.size()); }
    // Replaces each word of the vocabulary, wherever it stands, by the text of that number.
    void replace(const Words& replacements);

    size_t size() const { return starts_.size() - 1; }
    const Vocabulary& vocabulary() const { return vocabulary_; }
    Tokens operator[](size_t text) const {
        return {ids_.data() + starts_[text], starts_[text + 1] - starts_[text], vocabulary_.size()};
    }

private:
    Vocabulary vocabulary_;
    std::vector<uint32_t> ids_;
    std::vector<size_t> starts_{0};
};

}  // namespace textgauge
