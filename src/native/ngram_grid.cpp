#include "ngram_grid.hpp"

#include <numeric>

#include "interruption.hpp"
#include "ngrams.hpp"

namespace textgauge {
namespace {

// Adding this many bytes at once costs about as much as following one entry of a list.
constexpr size_t kBytesAtOnce = 16;

void add_bytes(uint8_t* __restrict sums, const uint8_t* __restrict bytes, size_t size) {
    for (size_t i = 0; i < size; ++i) sums[i] = static_cast<uint8_t>(sums[i] + bytes[i]);
}

}  // namespace

void SegmentNgrams::start(const Segment& segment) {
    segment_ = segment;
    order_ = 0;
    grams_.assign(segment.ids, segment.ids + segment.line_start[segment.first_line[segment.texts]]);
    distinct_ = segment.vocabulary;
}

// An n-gram is numbered as the pair of its first n - 1 tokens' number and its last token.
void SegmentNgrams::lengthen() {
    if (++order_ == 1) return;
    Numbering numbering(storage_, grams_.size());
    for (size_t t = 0; t < segment_.texts; ++t) {
        const Tokens text = segment_[t];
        uint32_t* const grams = grams_.data() + (text.ids - segment_.ids);
        for (size_t i = 0; i < ngram_count(text.size, order_); ++i)
            grams[i] = numbering.number({uint64_t{grams[i]} << 32 | text[i + order_ - 1]});
    }
    distinct_ = numbering.size();
    Interruptible::worked(grams_.size());
}

Tokens SegmentNgrams::operator[](size_t t) const {
    const Tokens text = segment_[t];
    return {grams_.data() + (text.ids - segment_.ids), ngram_count(text.size, order_), distinct_};
}

// Marks that no reference has are passed over.
template <class Visit>
void NgramGrid::for_each_mark(Tokens text, Visit visit) {
    for (const uint32_t gram : text) {
        const size_t mark = size_t{first_mark_[gram]} + seen_[gram]++;
        if (mark < first_mark_[gram + 1]) visit(mark);
    }
    for (const uint32_t gram : text) seen_[gram] = 0;
}

bool NgramGrid::is_common(size_t mark) const { return holders_[mark] * kBytesAtOnce > references_; }

void NgramGrid::index(const SegmentNgrams& ngrams, size_t first, size_t count) {
    references_ = count;
    seen_.assign(ngrams.distinct(), 0);
    first_mark_.assign(ngrams.distinct() + 1, 0);
    for (size_t r = 0; r < count; ++r) {
        for (const uint32_t gram : ngrams[first + r])
            first_mark_[gram + 1] = std::max(first_mark_[gram + 1], ++seen_[gram]);
        for (const uint32_t gram : ngrams[first + r]) seen_[gram] = 0;
    }
    std::partial_sum(first_mark_.begin(), first_mark_.end(), first_mark_.begin());

    holders_.assign(first_mark_.back(), 0);
    for (size_t r = 0; r < count; ++r)
        for_each_mark(ngrams[first + r], [&](size_t mark) { ++holders_[mark]; });

    // A list is filled from its end, which leaves its place at its start.
    size_t listed = 0, rows = 0;
    place_.resize(holders_.size());
    for (size_t mark = 0; mark < holders_.size(); ++mark) {
        if (is_common(mark)) {
            place_[mark] = rows++ * count;
        } else {
            listed += holders_[mark];
            place_[mark] = listed;
        }
    }
    lists_.resize(listed);
    bytes_.assign(count * rows, 0);
    for (size_t r = 0; r < count; ++r)
        for_each_mark(ngrams[first + r], [&](size_t mark) {
            if (is_common(mark))
                bytes_[place_[mark] + r] = 1;
            else
                lists_[--place_[mark]] = static_cast<uint32_t>(r);
        });
}

void NgramGrid::count(Tokens hypothesis, double* out) {
    sums_.assign(references_, 0);
    recent_.assign(references_, 0);
    size_t added = 0;
    for_each_mark(hypothesis, [&](size_t mark) {
        if (!is_common(mark)) {
            const uint32_t* const list = lists_.data() + place_[mark];
            for (size_t k = 0, size = holders_[mark]; k < size; ++k) ++sums_[list[k]];
            return;
        }
        add_bytes(recent_.data(), bytes_.data() + place_[mark], references_);
        if (++added % UINT8_MAX != 0) return;
        for (size_t r = 0; r < references_; ++r) sums_[r] += recent_[r];  // before a byte overflows
        recent_.assign(references_, 0);
    });
    for (size_t r = 0; r < references_; ++r) out[r] = sums_[r] + recent_[r];
    Interruptible::worked(references_ + hypothesis.size * references_ / kBytesAtOnce);
}

void MeanReference::average(const SegmentNgrams& ngrams, size_t first, size_t count,
                            const double* weights) {
    size_ = 0;
    counts_.assign(ngrams.distinct(), 0);
    seen_.assign(ngrams.distinct(), 0);
    for (size_t r = 0; r < count; ++r) {
        const Tokens reference = ngrams[first + r];
        size_ += weights[r] * static_cast<double>(reference.size);
        for (const uint32_t gram : reference) counts_[gram] += weights[r];
    }
}

double MeanReference::matches(Tokens hypothesis) {
    double sum = 0;
    for (const uint32_t gram : hypothesis)
        sum += std::clamp(counts_[gram] - seen_[gram]++, 0.0, 1.0);
    for (const uint32_t gram : hypothesis) seen_[gram] = 0;
    return sum;
}

}  // namespace textgauge
