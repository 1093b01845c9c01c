#include "weighted.hpp"

#include <cmath>
#include <stdexcept>

#include "ngrams.hpp"
#include "parallel.hpp"

namespace textgauge {
namespace {

constexpr size_t kCiderOrder = 4;
constexpr double kCiderSigma = 6;

bool are_offsets(const std::vector<size_t>& offsets) {
    return !offsets.empty() && offsets.front() == 0 &&
           std::is_sorted(offsets.begin(), offsets.end());
}

class CiderScorer {
public:
    CiderScorer(const CountTable& frequencies, const std::vector<uint32_t>& words, double documents,
                bool defended)
        : frequencies_(frequencies),
          words_(words),
          rarest_(std::log(documents)),
          defended_(defended) {
        for (double frequency = 0; frequency <= std::min(documents, 1000.0); ++frequency)
            usual_.push_back(squared_weight(frequency));
    }

    // out[s * stride + r] becomes the similarity of hypothesis s and reference r.
    void score(const std::vector<Tokens>& texts, size_t systems, size_t stride, double* out) {
        weigh(texts);
        held_.assign(bags_.size(), 0);
        for (size_t s = 0; s < systems; ++s) {
            for (size_t n = 1; n <= kCiderOrder; ++n)
                for (const auto [ngram, count] : bags_.bag(s, n)) held_[ngram] = count;
            for (size_t r = systems; r < texts.size(); ++r)
                out[s * stride + r - systems] = similarity(s, r) * penalty(texts[s], texts[r]);
            Interruptible::worked(bags_.size());
            for (size_t n = 1; n <= kCiderOrder; ++n)
                for (const auto entry : bags_.bag(s, n)) held_[entry.ngram] = 0;
        }
    }

private:
    double squared_weight(double frequency) const {
        if (frequency < static_cast<double>(usual_.size()))
            return usual_[static_cast<size_t>(frequency)];
        const double weight = rarest_ - std::log(std::max(frequency, 1.0));
        return weight * weight;
    }

    void weigh(const std::vector<Tokens>& texts) {
        bags_.fill(texts, kCiderOrder);
        bags_.find_nodes(frequencies_, words_, nodes_);
        squares_.resize(bags_.size());
        for (size_t g = 0; g < bags_.size(); ++g)
            squares_[g] = squared_weight(frequencies_.count(nodes_[g]));
        norms_.clear();
        for (size_t text = 0; text < texts.size(); ++text)
            for (size_t n = 1; n <= kCiderOrder; ++n) {
                double sum = 0;
                for (const auto [ngram, count] : bags_.bag(text, n))
                    sum += squares_[ngram] * count * count;
                norms_.push_back(std::sqrt(sum));
            }
    }

    double similarity(size_t hypothesis, size_t reference) const {
        double sum = 0;
        for (size_t n = 0; n < kCiderOrder; ++n) {
            double product = 0;
            for (const auto [ngram, count] : bags_.bag(reference, n + 1))
                product += squares_[ngram] * count *
                           (defended_ ? std::min(held_[ngram], count) : held_[ngram]);
            if (product > 0)
                sum += product /
                       (norms_[hypothesis * kCiderOrder + n] * norms_[reference * kCiderOrder + n]);
        }
        return sum / kCiderOrder;
    }

    // coco-caption measures length in bigrams.
    double penalty(Tokens hypothesis, Tokens reference) const {
        if (!defended_) return 1;
        const double gap = static_cast<double>(ngram_count(hypothesis.size, 2)) -
                           static_cast<double>(ngram_count(reference.size, 2));
        return std::exp(-gap * gap / (2 * kCiderSigma * kCiderSigma));
    }

    const CountTable& frequencies_;
    const std::vector<uint32_t>& words_;
    const double rarest_;
    const bool defended_;
    NgramBags bags_;
    std::vector<uint32_t> nodes_, held_;
    std::vector<double> usual_;  // the squared weights of the lowest frequencies
    std::vector<double> squares_, norms_;
};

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

void cider_similarities(const Layout& layout, const CountTable& frequencies, double documents,
                        bool defended, size_t threads, double* out) {
    const std::vector<uint32_t> words = frequencies.find_words(layout.vocabulary());
    parallel_for(layout.segments(), threads, [&] {
        return [&, scorer = CiderScorer(frequencies, words, documents, defended),
                texts = std::vector<Tokens>()](size_t i) mutable {
            layout.gather(i, texts);
            scorer.score(texts, layout.systems(), layout.references(),
                         out + layout.first_reference(i));
        };
    });
}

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
