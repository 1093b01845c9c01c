// A run of segments, with every system's hypothesis and the references of each.
#pragma once

#include "bindings.hpp"
#include "parallel.hpp"
#include "segment.hpp"

namespace textgauge {

class Batch {
public:
    using Offsets = Given<int64_t>;

    // references[offsets[i]:offsets[i + 1]] belong to segment i. With `keep`, the first loop over
    // the batch leaves its numbered tokens for later loops; such a batch serves one caller at a
    // time.
    Batch(const nb::tuple& systems, const nb::tuple& references, const Offsets& offsets,
          const Tokenizer& tokenizer, bool by_line, bool keep, size_t threads);

    size_t systems() const { return static_cast<size_t>(PyTuple_GET_SIZE(hypotheses_.ptr())); }
    size_t segments() const { return offsets_.size() - 1; }
    size_t references() const { return offsets_.back(); }
    size_t first_reference(size_t segment) const { return offsets_[segment]; }
    size_t reference_count(size_t segment) const {
        return offsets_[segment + 1] - offsets_[segment];
    }

    // Each thread calls `make_worker()` once, then `worker(i, segment)` for its share, without the
    // GIL. A segment's texts are its hypotheses in the order of the systems, then its references.
    template <class MakeWorker>
    void for_each_segment(MakeWorker make_worker) {
        const nb::gil_scoped_release released;
        std::vector<Segment> kept(keep_ && kept_.empty() ? segments() : 0);
        std::vector<SegmentStore> stores(kept.empty() ? 0 : threads_);
        std::atomic<size_t> started{0};
        parallel_for(segments(), threads_, [&] {
            return [&, worker = make_worker(), encoder = SegmentEncoder(tokenizer_, by_line_),
                    texts = std::vector<Text>(), thread = started++](size_t i) mutable {
                if (!kept_.empty()) return worker(i, kept_[i]);
                gather(i, texts);
                const Segment segment = encoder.encode(texts);
                if (!kept.empty()) kept[i] = stores[thread].keep(segment);
                worker(i, segment);
            };
        });
        if (kept.empty()) return;
        kept_ = std::move(kept);
        stores_ = std::move(stores);
    }

    // Fills a systems x references x width array. `make_scorer()` gives each thread a
    // `scorer(segment, hypothesis, reference, row)`, whose middle arguments index the segment's
    // texts.
    template <class MakeScorer>
    Array<double> for_each_pair(size_t width, MakeScorer make_scorer) {
        Array<double> result = new_array<double>({systems(), references(), width});
        double* const out = result.data();
        const auto score = [&](auto& scorer, size_t i, const Segment& segment, size_t s) {
            for (size_t r = 0; r < reference_count(i); ++r)
                scorer(segment, s, systems() + r,
                       out + (s * references() + offsets_[i] + r) * width);
        };
        // The threads share out the segments, or the hypotheses of a sole segment.
        const bool by_system = segments() == 1 && threads_ > 1;
        for_each_segment([&] {
            return [&, scorer = make_scorer()](size_t i, const Segment& segment) mutable {
                if (!by_system) {
                    for (size_t s = 0; s < systems(); ++s) score(scorer, i, segment, s);
                    return;
                }
                parallel_for(systems(), threads_, [&] {
                    return
                        [&, own = make_scorer()](size_t s) mutable { score(own, i, segment, s); };
                });
            };
        });
        return result;
    }

private:
    void gather(size_t segment, std::vector<Text>& texts);

    nb::tuple hypotheses_, references_;
    nb::list lowered_;
    Tokenizer tokenizer_;
    bool by_line_, keep_;
    size_t threads_;
    std::vector<size_t> offsets_;
    std::vector<Segment> kept_;
    std::vector<SegmentStore> stores_;
};

}  // namespace textgauge
