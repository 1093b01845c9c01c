#include <cmath>
#include <stdexcept>

#include "ngrams.hpp"
#include "parallel.hpp"
#include "subsequence.hpp"
#include "weighted.hpp"

namespace textgauge {
namespace {

void keep_distinct(std::vector<uint32_t>& ids) {
    std::sort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

// The distinct tokens of a segment's table, in order of their numbers.
void table_tokens(const Layout& layout, size_t segment, bool names, std::vector<uint32_t>& ids) {
    if (names && !layout.has_names()) throw std::invalid_argument("expected the records' names");
    ids.clear();
    for (size_t k = layout.first_record(segment); k < layout.first_record(segment + 1); ++k) {
        const Tokens value = layout.value(k);
        ids.insert(ids.end(), value.begin(), value.end());
        if (names && value.size > 0)
            ids.insert(ids.end(), layout.name(k).begin(), layout.name(k).end());
    }
    keep_distinct(ids);
}

// What one table at a time says of words and texts.
class TableReader {
public:
    TableReader(const Layout& layout, const CountTable* counts, const std::vector<uint32_t>& words)
        : layout_(layout), counts_(counts), words_(words), in_table_(layout.vocabulary().size()) {}

    void open(size_t segment) {
        segment_ = segment;
        for (const uint32_t id : tokens_) in_table_[id] = false;
        table_tokens(layout_, segment, counts_ != nullptr, tokens_);
        counted_.clear();
        for (const uint32_t id : tokens_) {
            in_table_[id] = true;
            const uint32_t node = counts_ ? counts_->find(CountTable::kRoot, words_[id]) : kAbsent;
            if (node != kAbsent && counts_->count(node) > 0) counted_.push_back(node);
        }
    }

    double entailment(uint32_t word) const {
        if (in_table_[word]) return 1;
        double best = 0;
        if (!counts_ || words_[word] == kAbsent) return best;
        Interruptible::worked(counted_.size());
        for (const uint32_t node : counted_)
            best = std::max(
                best, counts_->count(counts_->find(node, words_[word])) / counts_->count(node));
        return best;
    }

    // NaN for a record without a value.
    double record_coverage(size_t record, Tokens text) {
        const Tokens value = layout_.value(record);
        if (value.size == 0) return NAN;
        return static_cast<double>(matcher_.lcs(text, value)) / static_cast<double>(value.size);
    }

    double coverage(Tokens text) {
        double sum = 0, records = 0;
        for (size_t k = layout_.first_record(segment_); k < layout_.first_record(segment_ + 1); ++k)
            if (layout_.value(k).size > 0) {
                sum += record_coverage(k, text);
                ++records;
                Interruptible::worked(text.size);
            }
        return records > 0 ? sum / records : 0;
    }

private:
    const Layout& layout_;
    const CountTable* const counts_;
    const std::vector<uint32_t>& words_;
    size_t segment_ = 0;
    std::vector<uint8_t> in_table_;
    std::vector<uint32_t> tokens_, counted_;
    SequenceMatcher matcher_;
};

class ParentScorer {
public:
    ParentScorer(const Layout& layout, const CountTable* counts, const std::vector<uint32_t>& words)
        : layout_(layout),
          geometric_(counts != nullptr),
          table_(layout, counts, words),
          entailments_(layout.vocabulary().size()) {}

    void score(size_t segment, double* out) {
        layout_.gather(segment, texts_);
        table_.open(segment);
        weigh();
        held_.assign(bags_.size(), 0);
        const size_t systems = layout_.systems();
        for (size_t s = 0; s < systems; ++s) {
            for (size_t n = 1; n <= kParentOrder; ++n)
                for (const auto [ngram, count] : bags_.bag(s, n)) held_[ngram] = count;
            double* row =
                out + (s * layout_.references() + layout_.first_reference(segment)) * kParentWidth;
            for (size_t r = systems; r < texts_.size(); ++r, row += kParentWidth)
                compare(s, r, row);
            for (size_t n = 1; n <= kParentOrder; ++n)
                for (const auto entry : bags_.bag(s, n)) held_[entry.ngram] = 0;
        }
    }

private:
    // An n-gram's weight is the mean of its tokens' entailments: arithmetic or geometric.
    void weigh() {
        bags_.fill(texts_, kParentOrder);
        running_.resize(bags_.size());
        weights_.resize(bags_.size());
        for (size_t g = 0; g < bags_.first_ngram(2); ++g)
            weights_[g] = running_[g] = entailments_[bags_[g].word] =
                table_.entailment(bags_[g].word);
        for (size_t n = 2; n <= kParentOrder; ++n) {
            const auto size = static_cast<double>(n);
            for (size_t g = bags_.first_ngram(n); g < bags_.first_ngram(n + 1); ++g) {
                const double before = running_[bags_[g].prefix], last = entailments_[bags_[g].word];
                running_[g] = geometric_ ? before * last : before + last;
                weights_[g] = geometric_ ? std::pow(running_[g], 1 / size) : running_[g] / size;
            }
        }
        entailed_.clear();
        coverages_.clear();
        for (size_t text = 0; text < texts_.size(); ++text) {
            coverages_.push_back(table_.coverage(texts_[text]));
            for (size_t n = 1; n <= kParentOrder; ++n) {
                double sum = 0;
                for (const auto [ngram, count] : bags_.bag(text, n)) sum += count * weights_[ngram];
                entailed_.push_back(sum);
            }
        }
    }

    void compare(size_t hypothesis, size_t reference, double* row) const {
        for (size_t n = 0; n < kParentOrder; ++n) {
            double recalled = 0, beyond_table = 0;
            for (const auto [ngram, count] : bags_.bag(reference, n + 1)) {
                const double matches = std::min(held_[ngram], count);
                recalled += matches * weights_[ngram];
                beyond_table += matches * (1 - weights_[ngram]);
            }
            const auto ngrams = static_cast<double>(ngram_count(texts_[hypothesis].size, n + 1));
            const double correct = entailed_[hypothesis * kParentOrder + n] + beyond_table;
            const double wanted = entailed_[reference * kParentOrder + n];
            row[n] = ngrams > 0 ? correct / ngrams : 0;
            row[kParentOrder + n] = wanted > 0 ? recalled / wanted : 1;
        }
        row[2 * kParentOrder] = coverages_[hypothesis];
        row[2 * kParentOrder + 1] = coverages_[reference];
    }

    const Layout& layout_;
    const bool geometric_;
    TableReader table_;
    NgramBags bags_;
    std::vector<Tokens> texts_;
    std::vector<uint32_t> held_;
    std::vector<double> entailments_, running_, weights_, entailed_, coverages_;
};

std::vector<uint32_t> known_words(const Layout& layout, const CountTable* counts) {
    return counts ? counts->find_words(layout.vocabulary()) : std::vector<uint32_t>();
}

}  // namespace

CountTable count_cooccurrences(const Layout& layout) {
    CountTable table;
    const std::vector<uint32_t> words = table.add_words(layout.vocabulary());
    std::vector<uint32_t> in_table, in_text;
    for (size_t i = 0; i < layout.segments(); ++i) {
        table_tokens(layout, i, true, in_table);
        for (size_t r = layout.first_reference(i); r < layout.first_reference(i + 1); ++r) {
            in_text.assign(layout.reference(r).begin(), layout.reference(r).end());
            keep_distinct(in_text);
            for (const uint32_t token : in_table) {
                const uint32_t node = table.add(CountTable::kRoot, words[token]);
                table.increase(node, 1);
                for (const uint32_t word : in_text) table.increase(table.add(node, words[word]), 1);
            }
        }
    }
    return table;
}

void parent_overlap(const Layout& layout, const CountTable* cooccurrences, size_t threads,
                    double* out) {
    const std::vector<uint32_t> words = known_words(layout, cooccurrences);
    parallel_for(layout.segments(), threads, [&] {
        return [out, scorer = ParentScorer(layout, cooccurrences, words)](size_t i) mutable {
            scorer.score(i, out);
        };
    });
}

std::vector<double> parent_evidence(const Layout& layout, const CountTable* cooccurrences) {
    if (layout.systems() != 1 || layout.segments() != 1)
        throw std::invalid_argument("expected one hypothesis");
    const std::vector<uint32_t> words = known_words(layout, cooccurrences);
    TableReader table(layout, cooccurrences, words);
    table.open(0);
    const Tokens hypothesis = layout.hypothesis(0, 0);
    std::vector<double> result;
    for (const uint32_t word : hypothesis) result.push_back(table.entailment(word));
    for (size_t k = 0; k < layout.records(); ++k)
        result.push_back(table.record_coverage(k, hypothesis));
    return result;
}

}  // namespace textgauge
