#include <cmath>

#include "ngrams.hpp"
#include "parallel.hpp"
#include "weighted.hpp"

namespace textgauge {
namespace {

class NistScorer {
public:
    NistScorer(const CountTable& counts, const std::vector<uint32_t>& words, double total,
               size_t order)
        : counts_(counts), words_(words), total_(total), order_(order) {}

    void read(const std::vector<Tokens>& texts) {
        bags_.fill(texts, order_);
        bags_.find_nodes(counts_, words_, nodes_);
        allowed_.assign(bags_.size(), 0);
    }

    // Scores each system, `stride` apart in `out`, against the texts from `first` up to `last`.
    void score(const std::vector<Tokens>& texts, size_t systems, size_t first, size_t last,
               size_t stride, double* out) {
        size_t length = 0;
        for (size_t r = first; r < last; ++r) {
            length += texts[r].size;
            for (size_t n = 1; n <= order_; ++n)
                for (const auto [ngram, count] : bags_.bag(r, n))
                    allowed_[ngram] = std::max(allowed_[ngram], count);
        }
        for (size_t s = 0; s < systems; ++s) {
            double* row = out + s * stride;
            row[0] = 1;
            row[1] = static_cast<double>(last - first);
            row[2] = static_cast<double>(length);
            for (size_t n = 1; n <= order_; ++n) {
                double sum = 0;
                for (const auto [ngram, count] : bags_.bag(s, n))
                    if (allowed_[ngram] > 0)
                        sum += information(ngram) * std::min(count, allowed_[ngram]);
                row[2 + n] = sum;
                row[2 + order_ + n] = static_cast<double>(ngram_count(texts[s].size, n));
            }
        }
        Interruptible::worked(bags_.size());
        for (size_t r = first; r < last; ++r)
            for (size_t n = 1; n <= order_; ++n)
                for (const auto entry : bags_.bag(r, n)) allowed_[entry.ngram] = 0;
    }

private:
    // What counts from another corpus lack is taken as seen once.
    double information(uint32_t ngram) const {
        const uint32_t prefix = bags_[ngram].prefix;
        const double before = prefix == kAbsent ? total_ : counts_.count(nodes_[prefix]);
        return std::log2(std::max(before, 1.0) / std::max(counts_.count(nodes_[ngram]), 1.0));
    }

    const CountTable& counts_;
    const std::vector<uint32_t>& words_;
    const double total_;
    const size_t order_;
    NgramBags bags_;
    std::vector<uint32_t> nodes_, allowed_;
};

}  // namespace

void nist_information(const Layout& layout, const CountTable& counts, double total, size_t order,
                      bool each_alone, size_t threads, double* out) {
    const std::vector<uint32_t> words = counts.find_words(layout.vocabulary());
    const size_t width = 3 + 2 * order, systems = layout.systems();
    parallel_for(layout.segments(), threads, [&] {
        return [&, scorer = NistScorer(counts, words, total, order),
                texts = std::vector<Tokens>()](size_t i) mutable {
            layout.gather(i, texts);
            scorer.read(texts);
            if (!each_alone)
                return scorer.score(texts, systems, systems, texts.size(),
                                    layout.segments() * width, out + i * width);
            for (size_t r = systems; r < texts.size(); ++r)
                scorer.score(texts, systems, r, r + 1, layout.references() * width,
                             out + (layout.first_reference(i) + r - systems) * width);
        };
    });
}

}  // namespace textgauge
