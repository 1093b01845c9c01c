// Clipped n-gram matches.
//
// The k-th occurrence of an n-gram in the hypothesis is a match if a reference holds it k times.
// Against several references that clips at the largest count, as BLEU requires.
#pragma once

#include "segment.hpp"

namespace textgauge {

inline size_t ngram_count(size_t tokens, size_t order) {
    return tokens >= order ? tokens - order + 1 : 0;
}

class NgramMatcher {
public:
    // matches[n - 1] becomes the number of matched n-grams, for n from 1 to `order`.
    void count(Tokens hypothesis, const Tokens* references, size_t reference_count, size_t order,
               size_t* matches);

private:
    template <size_t Order>
    void count_by_bits(Tokens hypothesis, const Tokens* references, size_t reference_count,
                       size_t* matches);
    void count_by_numbering(Tokens hypothesis, const Tokens* references, size_t reference_count,
                            size_t order, size_t* matches);

    Positions positions_;
    Numbering::Storage storage_;
    std::vector<uint64_t> open_, unmatched_;
    std::vector<uint32_t> grams_, allowed_, seen_;
};

// Clipped matches of ordered word pairs with at most `skip` words between them (ROUGE-S).
class SkipBigramMatcher {
public:
    static size_t total(size_t tokens, size_t skip);
    size_t count(Tokens hypothesis, Tokens reference, size_t skip);

private:
    // The occurrences of each token, as linked lists.
    struct Occurrences {
        std::vector<uint32_t> first, next;
        void index(Tokens text);
    };

    Occurrences in_hypothesis_, in_reference_;
    std::vector<size_t> unused_;
};

}  // namespace textgauge
