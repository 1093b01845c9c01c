// CIDEr, NIST and PARENT, and the counting that their weights come from.
#pragma once

#include "counts.hpp"

namespace textgauge {

// Which text of a `Words` is which. They stand in this order: the references, each system's
// hypotheses, and for PARENT each record's value and then, if it reads them, each record's name.
class Layout {
public:
    // `records` is empty where there are no tables.
    Layout(const Words& words, size_t systems, std::vector<size_t> references,
           std::vector<size_t> records);

    const Vocabulary& vocabulary() const { return words_.vocabulary(); }
    size_t systems() const { return systems_; }
    size_t segments() const { return references_.size() - 1; }
    size_t references() const { return references_.back(); }
    size_t records() const { return records_.empty() ? 0 : records_.back(); }
    size_t first_reference(size_t segment) const { return references_[segment]; }
    size_t first_record(size_t segment) const { return records_.empty() ? 0 : records_[segment]; }
    bool has_names() const { return words_.size() == first_value() + 2 * records(); }

    Tokens hypothesis(size_t system, size_t i) const {
        return words_[references() + system * segments() + i];
    }
    Tokens reference(size_t r) const { return words_[r]; }
    Tokens value(size_t record) const { return words_[first_value() + record]; }
    Tokens name(size_t record) const { return words_[first_value() + records() + record]; }
    // A segment's hypotheses in the order of the systems, then its references.
    void gather(size_t segment, std::vector<Tokens>& texts) const;

private:
    size_t first_value() const { return systems_ * segments() + references(); }

    const Words& words_;
    size_t systems_;
    std::vector<size_t> references_, records_;
};

// With `once_a_segment` these are document frequencies.
CountTable count_ngrams(const Layout& layout, size_t order, bool once_a_segment);
// In how many pairs of a table and a reference each table token stands, alone and with each word.
CountTable count_cooccurrences(const Layout& layout);

// Each of these fills an array whose shape _native.pyi gives.
void cider_similarities(const Layout& layout, const CountTable& frequencies, double documents,
                        bool defended, size_t threads, double* out);
void mean_cider_similarities(const Layout& layout, const CountTable& frequencies, double documents,
                             bool defended, const double* weights, size_t threads, double* out);
void nist_information(const Layout& layout, const CountTable& counts, double words, size_t order,
                      bool each_alone, size_t threads, double* out);

constexpr size_t kParentOrder = 4;
constexpr size_t kParentWidth = 2 * kParentOrder + 2;

// Without `cooccurrences`, entailment is word overlap.
void parent_overlap(const Layout& layout, const CountTable* cooccurrences, size_t threads,
                    double* out);
// For the first hypothesis: each token's entailment, then each record's coverage.
std::vector<double> parent_evidence(const Layout& layout, const CountTable* cooccurrences);

}  // namespace textgauge
