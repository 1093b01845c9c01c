// Clipped n-gram matches of many hypotheses with many references, as reranking needs them.
#pragma once

#include "segment.hpp"

namespace textgauge {

// The n-grams of all the texts of a segment, numbered together, one order after another.
class SegmentNgrams {
public:
    void start(const Segment& segment);
    // From order n to n + 1; the first call gives order 1.
    void lengthen();

    size_t distinct() const { return distinct_; }
    Tokens operator[](size_t text) const;

private:
    Segment segment_{};
    size_t order_ = 0, distinct_ = 0;
    Numbering::Storage storage_;
    std::vector<uint32_t> grams_;  // in the places of the tokens that they start at
};

// A mark is the k-th occurrence of an n-gram in a text, so a pair's clipped matches are the marks
// that both have. Each mark knows the references that have it: a rare one as a list, and a common
// one as a byte for every reference, which the processor adds many at a time.
class NgramGrid {
public:
    // The references are `count` texts, from the text `first` on.
    void index(const SegmentNgrams& ngrams, size_t first, size_t count);
    // out[r] becomes the matches with reference r.
    void count(Tokens hypothesis, double* out);

private:
    template <class Visit>
    void for_each_mark(Tokens text, Visit visit);
    bool is_common(size_t mark) const;

    size_t references_ = 0;
    std::vector<uint32_t> seen_;        // by n-gram; all zero between texts
    std::vector<uint32_t> first_mark_;  // by n-gram, with one more for the end
    std::vector<uint32_t> holders_;     // by mark: how many references have it
    std::vector<size_t> place_;         // by mark: where its list or its bytes start
    std::vector<uint32_t> lists_, sums_;
    std::vector<uint8_t> bytes_, recent_;
};

// One reference that has each n-gram as often as the references do on a weighted average.
class MeanReference {
public:
    void average(const SegmentNgrams& ngrams, size_t first, size_t count, const double* weights);
    double size() const { return size_; }
    double matches(Tokens hypothesis);

private:
    double size_ = 0;
    std::vector<double> counts_;
    std::vector<uint32_t> seen_;  // all zero between calls
};

}  // namespace textgauge
