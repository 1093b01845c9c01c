#include "subsequence.hpp"

#include "interruption.hpp"

namespace textgauge {
namespace {

// One hypothesis token of the recurrence of Crochemore et al. (2001). A zero bit in `column` is a
// reference token at which the LCS length grows; `carry` links a window to the next.
inline uint64_t advance(uint64_t column, uint64_t matches, uint8_t& carry) {
    const uint64_t hits = column & matches;
    const uint64_t partial = column + hits;
    const uint64_t sum = partial + carry;
    carry = (partial < column) | (sum < partial);
    return sum | (column - hits);
}

}  // namespace

size_t SequenceMatcher::lcs(Tokens hypothesis, Tokens reference) {
    uint8_t* carries = room(carries_, hypothesis.size);
    std::fill_n(carries, hypothesis.size, uint8_t{0});
    size_t length = 0;
    for (size_t start = 0; start < reference.size; start += 64) {
        if (start > 0) Interruptible::worked(hypothesis.size);
        const Positions::Window window(positions_, reference, start);
        uint64_t column = ~uint64_t{0};
        for (size_t j = 0; j < hypothesis.size; ++j)
            column = advance(column, window[hypothesis[j]], carries[j]);
        length += count_bits(~column);
    }
    return length;
}

// Myers (1999), in blocks. A carry holds +1 in its low bit and -1 in the next.
size_t SequenceMatcher::edit_distance(Tokens hypothesis, Tokens reference) {
    uint8_t* carries = room(carries_, hypothesis.size);
    std::fill_n(carries, hypothesis.size, uint8_t{1});
    for (size_t start = 0; start < reference.size; start += 64) {
        if (start > 0) Interruptible::worked(hypothesis.size);
        const Positions::Window window(positions_, reference, start);
        const size_t last = window.size() - 1;
        uint64_t up = ~uint64_t{0}, down = 0;
        for (size_t j = 0; j < hypothesis.size; ++j) {
            const uint64_t rose = carries[j] & 1, fell = carries[j] >> 1;
            const uint64_t equal = window[hypothesis[j]] | fell;
            const uint64_t level = (((equal & up) + up) ^ up) | equal | down;
            const uint64_t rises = down | ~(level | up), falls = up & level;
            carries[j] = static_cast<uint8_t>((rises >> last & 1) | (falls >> last & 1) << 1);
            up = (falls << 1 | fell) | ~(level | rises << 1 | rose);
            down = level & (rises << 1 | rose);
        }
    }
    size_t distance = reference.size;
    for (size_t j = 0; j < hypothesis.size; ++j)
        distance = distance + (carries[j] & 1) - (carries[j] >> 1);
    return distance;
}

// Marks the reference tokens on one LCS. Which one matters to ROUGE-Lsum, and this is
// rouge-score's: walk back from the ends, take any match, and drop a reference token unless that
// shortens the LCS. Only the carries into each window are kept; its columns are recomputed on the
// way back.
void SequenceMatcher::mark_lcs(Tokens hypothesis, Tokens reference, uint8_t* marks) {
    if (hypothesis.size == 0) return Interruptible::worked(1);
    const size_t windows = (reference.size + 63) / 64, stride = (hypothesis.size + 63) / 64;
    saved_carries_.assign((windows + 1) * stride, 0);
    uint64_t* columns = room(columns_, hypothesis.size);
    const auto sweep = [&](size_t w, size_t count) {
        Interruptible::worked(count + 64);
        const Positions::Window window(positions_, reference, 64 * w);
        uint64_t column = ~uint64_t{0};
        for (size_t j = 0; j < count; ++j) {
            uint8_t carry = saved_carries_[w * stride + j / 64] >> j % 64 & 1;
            columns[j] = column = advance(column, window[hypothesis[j]], carry);
            saved_carries_[(w + 1) * stride + j / 64] |= uint64_t{carry} << j % 64;
        }
    };
    for (size_t w = 0; w + 1 < windows; ++w) sweep(w, hypothesis.size);
    size_t i = reference.size, j = hypothesis.size;
    for (size_t w = windows; w-- > 0 && j > 0;) {
        sweep(w, j);
        while (i > 64 * w && j > 0) {
            if (reference[i - 1] == hypothesis[j - 1]) {
                marks[--i] = 1;
                --j;
            } else if (columns[j - 1] >> (i - 1) % 64 & 1) {
                --i;
            } else {
                --j;
            }
        }
    }
}

size_t SequenceMatcher::union_lcs(const Segment& segment, size_t hypothesis, size_t reference) {
    uint32_t* unused = room(unused_, segment[hypothesis].vocabulary);  // all zero between calls
    for (const uint32_t id : segment[hypothesis]) ++unused[id];
    size_t hits = 0;
    for (size_t r = 0; r < segment.line_count(reference); ++r) {
        const Tokens sentence = segment.line(reference, r);
        if (sentence.size == 0) continue;
        marks_.assign(sentence.size, 0);
        for (size_t h = 0; h < segment.line_count(hypothesis); ++h)
            mark_lcs(segment.line(hypothesis, h), sentence, marks_.data());
        for (size_t i = 0; i < sentence.size; ++i)
            if (marks_[i] && unused[sentence[i]] > 0) --unused[sentence[i]], ++hits;
    }
    for (const uint32_t id : segment[hypothesis]) unused[id] = 0;
    return hits;
}

}  // namespace textgauge
