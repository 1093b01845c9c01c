// forward_ holds the cost of reaching each cell of the band, and backward_ the cost from it to the
// end. A shift changes a stretch of rows, so trying one recomputes only those and joins the two.
#include "ter.hpp"

#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "interruption.hpp"

namespace textgauge {
namespace {

constexpr int kLongestShift = 10;
constexpr int kFarthestShift = 50;
constexpr int kBeam = 25;
constexpr int kMostCandidates = 1000;
constexpr int kUnreachable = 1 << 29;

}  // namespace

bool TerSearch::Shift::beats(const Shift& other) const {
    return std::tie(gain, length, other.start, other.target) >
           std::tie(other.gain, other.length, start, target);
}

void TerSearch::lay_out_bands() {
    const double ratio = static_cast<double>(columns_) / rows_;
    const int beam = ratio / 2 > kBeam ? static_cast<int>(std::ceil(ratio / 2 + kBeam)) : kBeam;
    bands_.assign(1, {0, columns_ + 1, 0});
    size_t cells = static_cast<size_t>(columns_) + 1;
    for (int i = 1; i <= rows_; ++i) {
        const int diagonal = static_cast<int>(i * ratio);
        const int low = std::max(0, diagonal - beam);
        const int high = i == rows_ ? columns_ + 1 : std::min(columns_ + 1, diagonal + beam);
        bands_.push_back({low, high, cells});
        cells += static_cast<size_t>(high - low);
    }
    room(forward_, cells);
    room(backward_, cells);
    room(scratch_, 2 * (static_cast<size_t>(columns_) + 1));
}

int TerSearch::cell(int i, int j) const {
    const Band& band = bands_[i];
    return j >= band.low && j < band.high ? forward_[band.offset + (j - band.low)] : kUnreachable;
}

// Both rows are indexed from the start of their own band.
void TerSearch::next_row(int i, uint32_t word, const int* above, int* row) const {
    const int above_low = bands_[i - 1].low, above_high = bands_[i - 1].high;
    const int low = bands_[i].low, high = bands_[i].high;
    const uint32_t* reference = reference_.data();
    int j = low, left = kUnreachable;
    if (j == above_low) left = row[j++ - low] = above[0] + 1;
    for (const int stop = std::min(high, above_high); j < stop; ++j) {
        const int* over = above + (j - above_low);
        left = row[j - low] =
            std::min(left + 1, std::min(over[0] + 1, over[-1] + (reference[j - 1] != word)));
    }
    if (j == above_high && j < high) {
        left = row[j - low] =
            std::min(left + 1, above[j - 1 - above_low] + (reference[j - 1] != word));
        ++j;
    }
    for (; j < high; ++j) row[j - low] = ++left;
}

// Rows up to `from` are still right.
void TerSearch::fill_forward(int from) {
    for (int i = from + 1; i <= rows_; ++i)
        next_row(i, words_[i - 1], &forward_[bands_[i - 1].offset], &forward_[bands_[i].offset]);
    distance_ = cell(rows_, columns_);
}

// Makes the rows from `from` on right.
void TerSearch::fill_backward(int from) {
    const uint32_t* reference = reference_.data();
    for (; stale_backward_ > from; --stale_backward_) {
        const int i = stale_backward_ - 1;
        const int low = bands_[i].low, high = bands_[i].high;
        const int below_low = bands_[i + 1].low, below_high = bands_[i + 1].high;
        const int* below = &backward_[bands_[i + 1].offset];
        int* row = &backward_[bands_[i].offset];
        const uint32_t word = words_[i];
        int j = high - 1, right = kUnreachable;
        if (j == below_high - 1) right = row[j-- - low] = below[below_high - 1 - below_low] + 1;
        for (; j >= below_low; --j) {
            const int* under = below + (j - below_low);
            right = row[j - low] =
                std::min(right + 1, std::min(under[0] + 1, under[1] + (reference[j] != word)));
        }
        if (j == below_low - 1 && j >= low) {
            right = row[j - low] = std::min(right + 1, below[0] + (reference[j] != word));
            --j;
        }
        for (; j >= low; --j) row[j - low] = ++right;
    }
}

// Among paths of equal cost: match or substitute, then drop a hypothesis word, then add one.
void TerSearch::align() {
    int i = rows_, j = columns_;
    if (script_) script_->partners.assign(reference_.size(), -1);
    while (i > 0 || j > 0) {
        const int here = cell(i, j);
        const bool differ = i > 0 && j > 0 && words_[i - 1] != reference_[j - 1];
        if (i > 0 && j > 0 && cell(i - 1, j - 1) + differ == here) {
            aligned_[--j] = --i;
            wrong_word_[i] = wrong_reference_[j] = differ;
            if (script_) script_->partners[j] = i;
        } else if (j == 0 || (i > 0 && cell(i - 1, j) + 1 == here)) {
            wrong_word_[--i] = 1;
        } else {
            aligned_[--j] = i - 1;
            wrong_reference_[j] = 1;
        }
    }
}

// Returns the range of words that moved. A target inside the block, or at its end, is counted from
// the text with the block taken out, as in tercom.
std::pair<int, int> TerSearch::apply(const Shift& shift, uint32_t* words) const {
    const int end = shift.start + shift.length;
    if (shift.target < shift.start) {
        std::rotate(words + shift.target, words + shift.start, words + end);
        return {shift.target, end};
    }
    const int stop =
        shift.target > end ? shift.target : std::min(rows_, shift.target + shift.length);
    std::rotate(words + shift.start, words + end, words + stop);
    return {shift.start, stop};
}

int TerSearch::distance_after(const Shift& shift) {
    const auto [first, last] = apply(shift, shifted_.data());
    const int* above = &forward_[bands_[first].offset];
    for (int i = first + 1; i <= last; ++i) {
        int* row = &scratch_[i % 2 * (static_cast<size_t>(columns_) + 1)];
        next_row(i, shifted_[i - 1], above, row);
        above = row;
    }
    std::copy(words_.begin() + first, words_.begin() + last, shifted_.begin() + first);
    fill_backward(last);
    const int* onward = &backward_[bands_[last].offset];
    int distance = kUnreachable;
    for (int k = 0; k < bands_[last].high - bands_[last].low; ++k)
        distance = std::min(distance, above[k] + onward[k]);
    return distance;
}

// The block at `start` equals the reference at `match`; it may go beside any word aligned there.
void TerSearch::try_targets(int start, int match, int length, Shift& best) {
    int previous = -1;
    for (int j = match - 1; j < match + length; ++j) {
        const int target = j < 0 ? 0 : aligned_[j] + 1;
        if (target == previous) continue;
        previous = target;
        ++tried_;
        // A shift is `length` deletions and as many insertions, which bounds what it can gain as
        // long as the band is the whole table.
        Shift shift{2 * length, length, start, target};
        if (columns_ < kBeam && !shift.beats(best)) continue;
        shift.gain = distance_ - distance_after(shift);
        if (shift.beats(best)) best = shift;
    }
}

TerSearch::Shift TerSearch::best_shift() {
    Shift best;
    for (int start = 0; start < rows_; ++start) {
        int& nearest = first_place_[words_[start]];
        while (nearest < columns_ && nearest < start - kFarthestShift)
            nearest = next_place_[nearest];
        for (int match = nearest; match < columns_ && match <= start + kFarthestShift;
             match = next_place_[match]) {
            const int longest = std::min({kLongestShift, rows_ - start, columns_ - match});
            bool word_wrong = false, reference_wrong = false;
            for (int k = 0; k < longest && words_[start + k] == reference_[match + k]; ++k) {
                word_wrong |= wrong_word_[start + k] != 0;
                reference_wrong |= wrong_reference_[match + k] != 0;
                const bool in_place = aligned_[match] >= start && aligned_[match] <= start + k;
                if (!word_wrong || !reference_wrong || in_place) continue;
                try_targets(start, match, k + 1, best);
                if (tried_ >= kMostCandidates) return {};
            }
        }
    }
    return best;
}

size_t TerSearch::edits(Tokens hypothesis, Tokens reference) {
    if (hypothesis.size == 0 || reference.size == 0) return hypothesis.size + reference.size;
    rows_ = static_cast<int>(hypothesis.size);
    columns_ = static_cast<int>(reference.size);
    words_.assign(hypothesis.begin(), hypothesis.end());
    shifted_ = words_;
    reference_.assign(reference.begin(), reference.end());
    room(aligned_, reference.size);
    room(wrong_reference_, reference.size);
    room(next_place_, reference.size);
    room(wrong_word_, hypothesis.size);
    room(first_place_, reference.vocabulary);
    lay_out_bands();
    for (int j = 0; j <= columns_; ++j) forward_[j] = j;
    for (int j = bands_[rows_].low; j <= columns_; ++j)
        backward_[bands_[rows_].offset + (j - bands_[rows_].low)] = columns_ - j;
    stale_backward_ = rows_;
    tried_ = 0;

    fill_forward(0);
    for (size_t shifts = 0;; ++shifts) {
        for (const uint32_t word : words_) first_place_[word] = columns_;
        for (const uint32_t word : reference_) first_place_[word] = columns_;
        for (int j = columns_; j-- > 0;)
            next_place_[j] = std::exchange(first_place_[reference_[j]], j);
        Interruptible::worked(bands_[rows_].offset);
        align();
        const Shift shift = best_shift();
        if (shift.gain <= 0) return shifts + static_cast<size_t>(distance_);
        if (script_) {
            const auto block = script_->order.begin() + shift.start;
            script_->shifts.emplace_back(block, block + shift.length);
            apply(shift, script_->order.data());
        }
        const auto [first, last] = apply(shift, words_.data());
        apply(shift, shifted_.data());
        stale_backward_ = std::max(stale_backward_, last);
        fill_forward(first);
    }
}

TerScript TerSearch::script(Tokens hypothesis, Tokens reference) {
    TerScript found{{}, std::vector<uint32_t>(hypothesis.size), std::vector(reference.size, -1)};
    std::iota(found.order.begin(), found.order.end(), 0u);
    TerSearch search;
    search.script_ = &found;
    search.edits(hypothesis, reference);
    return found;
}

}  // namespace textgauge
