#include <cmath>
#include <map>

#include "ngrams.hpp"
#include "parallel.hpp"
#include "weighted.hpp"

namespace textgauge {
namespace {

constexpr size_t kCiderOrder = 4;
constexpr double kCiderSigma = 6;

// `defended` is the D of CIDEr-D: counts are clipped, and a gap in length is penalised.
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
                out[s * stride + r - systems] =
                    similarity(s, r) * penalty(texts[s].size, texts[r].size);
            Interruptible::worked(bags_.size());
            for (size_t n = 1; n <= kCiderOrder; ++n)
                for (const auto entry : bags_.bag(s, n)) held_[entry.ngram] = 0;
        }
    }

    // out[s * stride] becomes the similarity of hypothesis s and the references' weighted mean.
    void score_by_mean(const std::vector<Tokens>& texts, size_t systems, const double* weights,
                       size_t stride, double* out) {
        weigh(texts);
        means_.assign(bags_.size(), {});
        std::map<size_t, double> lengths;  // the weight of the references of each length
        for (size_t r = systems; r < texts.size(); ++r) {
            lengths[texts[r].size] += weights[r - systems];
            add_to_mean(r, weights[r - systems]);
        }
        for (size_t s = 0; s < systems; ++s) {
            double kept = 0;
            for (const auto& [length, weight] : lengths)
                kept += weight * penalty(texts[s].size, length);
            out[s * stride] = similarity_to_mean(s) * kept;
        }
    }

private:
    // An n-gram's count, and its square, over the norm of each reference, as weighted means.
    struct Mean {
        double count = 0, square = 0;
    };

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

    void add_to_mean(size_t reference, double weight) {
        for (size_t n = 0; n < kCiderOrder; ++n) {
            const double norm = norms_[reference * kCiderOrder + n];
            if (norm == 0) continue;
            for (const auto [ngram, count] : bags_.bag(reference, n + 1)) {
                means_[ngram].count += weight * count / norm;
                means_[ngram].square += weight * count * count / norm;
            }
        }
    }

    // A clipped product is min(h * r, r * r). Taking the means first is exact where h is 1.
    double similarity_to_mean(size_t hypothesis) const {
        double sum = 0;
        for (size_t n = 0; n < kCiderOrder; ++n) {
            double product = 0;
            for (const auto [ngram, count] : bags_.bag(hypothesis, n + 1)) {
                const double plain = count * means_[ngram].count;
                product +=
                    squares_[ngram] * (defended_ ? std::min(plain, means_[ngram].square) : plain);
            }
            if (product > 0) sum += product / norms_[hypothesis * kCiderOrder + n];
        }
        return sum / kCiderOrder;
    }

    // coco-caption measures length in bigrams.
    double penalty(size_t hypothesis_words, size_t reference_words) const {
        if (!defended_) return 1;
        const double gap = static_cast<double>(ngram_count(hypothesis_words, 2)) -
                           static_cast<double>(ngram_count(reference_words, 2));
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
    std::vector<Mean> means_;
};

}  // namespace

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

void mean_cider_similarities(const Layout& layout, const CountTable& frequencies, double documents,
                             bool defended, const double* weights, size_t threads, double* out) {
    const std::vector<uint32_t> words = frequencies.find_words(layout.vocabulary());
    parallel_for(layout.segments(), threads, [&] {
        return [&, scorer = CiderScorer(frequencies, words, documents, defended),
                texts = std::vector<Tokens>()](size_t i) mutable {
            layout.gather(i, texts);
            scorer.score_by_mean(texts, layout.systems(), weights + layout.first_reference(i),
                                 layout.segments(), out + i);
        };
    });
}

}  // namespace textgauge
