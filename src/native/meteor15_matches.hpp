// Every way in which words of a hypothesis could match words of a reference, in Meteor 1.5.
#pragma once

#include <bitset>

#include "meteor15_table.hpp"

namespace textgauge::meteor {

enum Stage : uint32_t { kExact, kStem, kSynonym, kParaphrase, kStages };

// The work on one pair grows with both of these, so beyond them it is refused.
constexpr size_t kMostWords = 20'000;
constexpr size_t kMostMatches = 4'000'000;

struct Word {
    uint32_t stem;
    uint32_t in_table;  // its number in the paraphrase table, or one that no word there has
    bool is_function;
    std::vector<uint32_t> synsets;
};

struct Match {
    uint32_t hypothesis_start, hypothesis_length, reference_start, reference_length;
    Stage stage;
};

// Words of a text that have something (a stem, a synset, a phrase) that `key` stands for.
struct Span {
    uint32_t key, start, length;
};

// Finds a text's spans by their key, from left to right.
class SpanIndex {
public:
    SpanIndex() = default;
    explicit SpanIndex(std::vector<Span> spans);

    template <class Visit>
    void for_each(uint32_t key, Visit visit) const {
        if (!may_have_[key % may_have_.size()]) return;
        for (size_t i = first(key); i < spans_.size() && spans_[i].key == key; ++i)
            visit(spans_[i]);
    }

private:
    size_t first(uint32_t key) const;

    std::vector<Span> spans_;
    std::bitset<2039> may_have_;  // most keys that are asked for are absent
};

// A text, prepared once for all the pairs that it is in.
struct Sentence {
    Sentence() = default;
    Sentence(std::vector<uint32_t> words, const std::vector<Word>& lexicon, const Table& table);

    std::vector<uint32_t> words;  // indices into the lexicon
    std::vector<Span> phrases;    // those of the table, by start and then by length
    SpanIndex by_stem, by_synset, by_phrase;
};

// Fills `matches` in the order that the search tries them: by reference word, then by stage.
// False if the pair is beyond the limits.
bool find_matches(const Sentence& hypothesis, const Sentence& reference,
                  const std::vector<Word>& lexicon, const Table& table,
                  std::vector<Match>& matches);

}  // namespace textgauge::meteor
