// The counts behind BLEU, chrF, ROUGE, TER and WER.
#include <nanobind/stl/vector.h>

#include "batch.hpp"
#include "ngram_grid.hpp"
#include "ngrams.hpp"
#include "subsequence.hpp"
#include "ter.hpp"

namespace textgauge {
namespace {

constexpr size_t kHighestOrder = 1000;

void check_orders(size_t lowest, size_t highest) {
    if (lowest < 1 || lowest > highest || highest > kHighestOrder)
        throw nb::value_error("n-gram order out of range");
}

double* write(double* row, size_t hypothesis, size_t reference, size_t count) {
    row[0] = static_cast<double>(hypothesis);
    row[1] = static_cast<double>(reference);
    row[2] = static_cast<double>(count);
    return row + 3;
}

// The shorter of two that are equally close.
size_t closest_length(size_t length, const std::vector<Tokens>& references) {
    const auto rank = [length](Tokens text) {
        return std::pair(std::max(length, text.size) - std::min(length, text.size), text.size);
    };
    const auto closest = std::min_element(references.begin(), references.end(),
                                          [&](Tokens a, Tokens b) { return rank(a) < rank(b); });
    return closest == references.end() ? 0 : closest->size;
}

Array<double> bleu_counts(Batch& batch, size_t order) {
    check_orders(1, order);
    const size_t width = 2 + 2 * order;
    Array<double> result = new_array<double>({batch.systems(), batch.segments(), width});
    double* const out = result.data();
    batch.for_each_segment([&] {
        return [&, matcher = NgramMatcher(), matches = std::vector<size_t>(order),
                references = std::vector<Tokens>()](size_t i, const Segment& segment) mutable {
            references.clear();
            for (size_t r = 0; r < batch.reference_count(i); ++r)
                references.push_back(segment[batch.systems() + r]);
            for (size_t s = 0; s < batch.systems(); ++s) {
                const Tokens hypothesis = segment[s];
                matcher.count(hypothesis, references.data(), references.size(), order,
                              matches.data());
                double* row = out + (s * batch.segments() + i) * width;
                row[0] = static_cast<double>(hypothesis.size);
                row[1] = static_cast<double>(closest_length(hypothesis.size, references));
                for (size_t n = 0; n < order; ++n) {
                    row[2 + n] = static_cast<double>(matches[n]);
                    row[2 + order + n] = static_cast<double>(ngram_count(hypothesis.size, n + 1));
                }
            }
        };
    });
    return result;
}

Array<double> ngram_overlap(Batch& batch, size_t lowest, size_t highest) {
    check_orders(lowest, highest);
    return batch.for_each_pair(3 * (highest - lowest + 1), [=] {
        return [=, matcher = NgramMatcher(), matches = std::vector<size_t>(highest)](
                   const Segment& segment, size_t h, size_t r, double* row) mutable {
            const Tokens hypothesis = segment[h], reference = segment[r];
            matcher.count(hypothesis, &reference, 1, highest, matches.data());
            for (size_t n = lowest; n <= highest; ++n)
                row = write(row, ngram_count(hypothesis.size, n), ngram_count(reference.size, n),
                            matches[n - 1]);
        };
    });
}

// Each column lies in one piece, as the formulas read it.
Array<double> ngram_grid(Batch& batch, size_t lowest, size_t highest) {
    check_orders(lowest, highest);
    const size_t systems = batch.systems(), plane = systems * batch.references();
    Array<double> result =
        new_array<double>({3 * (highest - lowest + 1), systems, batch.references()});
    double* const out = result.data();
    batch.for_each_segment([&] {
        return [&, ngrams = SegmentNgrams(), grid = NgramGrid(), sizes = std::vector<double>()](
                   size_t i, const Segment& segment) mutable {
            const size_t count = batch.reference_count(i);
            sizes.resize(count);
            ngrams.start(segment);
            for (size_t n = 1; n <= highest; ++n) {
                ngrams.lengthen();
                if (n < lowest) continue;
                grid.index(ngrams, systems, count);
                for (size_t r = 0; r < count; ++r)
                    sizes[r] = static_cast<double>(ngrams[systems + r].size);
                for (size_t s = 0; s < systems; ++s) {
                    double* const row = out + 3 * (n - lowest) * plane + s * batch.references() +
                                        batch.first_reference(i);
                    std::fill_n(row, count, static_cast<double>(ngrams[s].size));
                    std::copy_n(sizes.data(), count, row + plane);
                    grid.count(ngrams[s], row + 2 * plane);
                }
            }
        };
    });
    return result;
}

Array<double> mean_ngram_overlap(Batch& batch, size_t lowest, size_t highest,
                                 const Given<double>& weights) {
    check_orders(lowest, highest);
    if (weights.size() != batch.references())
        throw nb::value_error("expected a weight for each reference");
    const size_t systems = batch.systems(), width = 3 * (highest - lowest + 1);
    Array<double> result = new_array<double>({systems, batch.segments(), width});
    double* const out = result.data();
    batch.for_each_segment([&] {
        return [&, ngrams = SegmentNgrams(), mean = MeanReference()](
                   size_t i, const Segment& segment) mutable {
            ngrams.start(segment);
            for (size_t n = 1; n <= highest; ++n) {
                ngrams.lengthen();
                if (n < lowest) continue;
                mean.average(ngrams, systems, batch.reference_count(i),
                             weights.data() + batch.first_reference(i));
                for (size_t s = 0; s < systems; ++s) {
                    double* const row = out + (s * batch.segments() + i) * width + 3 * (n - lowest);
                    row[0] = static_cast<double>(ngrams[s].size);
                    row[1] = mean.size();
                    row[2] = mean.matches(ngrams[s]);
                }
            }
        };
    });
    return result;
}

Array<double> skip_bigram_overlap(Batch& batch, size_t skip) {
    skip = std::min(skip, 2 * kLongestText);
    return batch.for_each_pair(3, [=] {
        return [=, matcher = SkipBigramMatcher()](const Segment& segment, size_t h, size_t r,
                                                  double* row) mutable {
            write(row, matcher.total(segment[h].size, skip), matcher.total(segment[r].size, skip),
                  matcher.count(segment[h], segment[r], skip));
        };
    });
}

Array<double> union_lcs_overlap(Batch& batch) {
    return batch.for_each_pair(3, [] {
        return [matcher = SequenceMatcher()](const Segment& segment, size_t h, size_t r,
                                             double* row) mutable {
            write(row, segment[h].size, segment[r].size, matcher.union_lcs(segment, h, r));
        };
    });
}

// The two lengths, and what `Measure` counts between the two texts.
template <class Matcher, size_t (Matcher::*Measure)(Tokens, Tokens)>
Array<double> lengths_and(Batch& batch) {
    return batch.for_each_pair(3, [] {
        return
            [matcher = Matcher()](const Segment& segment, size_t h, size_t r, double* row) mutable {
                write(row, segment[h].size, segment[r].size,
                      (matcher.*Measure)(segment[h], segment[r]));
            };
    });
}

nb::tuple ter_script(const std::vector<uint32_t>& hypothesis,
                     const std::vector<uint32_t>& reference) {
    const size_t words = hypothesis.size() + reference.size();
    if (words > kLongestText) throw nb::value_error("too many words");
    for (const auto* text : {&hypothesis, &reference})
        for (const uint32_t id : *text)
            if (id >= words) throw nb::value_error("word number out of range");
    const TerScript found = TerSearch::script({hypothesis.data(), hypothesis.size(), words},
                                              {reference.data(), reference.size(), words});
    return nb::make_tuple(found.shifts, found.order, found.partners);
}

}  // namespace

void bind_overlap(nb::module_& module) {
    module.def("bleu_counts", &bleu_counts);
    module.def("ngram_overlap", &ngram_overlap);
    module.def("ngram_grid", &ngram_grid);
    module.def("mean_ngram_overlap", &mean_ngram_overlap);
    module.def("skip_bigram_overlap", &skip_bigram_overlap);
    module.def("union_lcs_overlap", &union_lcs_overlap);
    module.def("lcs_overlap", &lengths_and<SequenceMatcher, &SequenceMatcher::lcs>);
    module.def("word_edits", &lengths_and<SequenceMatcher, &SequenceMatcher::edit_distance>);
    module.def("ter_edits", &lengths_and<TerSearch, &TerSearch::edits>);
    module.def("ter_script", &ter_script);
}

}  // namespace textgauge
