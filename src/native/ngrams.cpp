#include "ngrams.hpp"

#include "interruption.hpp"

namespace textgauge {
namespace {

// The bit-parallel method is quadratic with a tiny constant; hashing overtakes it near here.
constexpr size_t kLongestForBits = 512;
constexpr uint32_t kNowhere = UINT32_MAX;

}  // namespace

// The reference is taken in windows of 64 tokens that overlap by Order - 1. For each place in the
// hypothesis, ends[n] has a bit for each place in the window where the same (n + 1)-gram ends, and
// the lowest that is still free is taken.
template <size_t Order>
void NgramMatcher::count_by_bits(Tokens hypothesis, const Tokens* references,
                                 size_t reference_count, size_t* matches) {
    constexpr uint64_t all = ~uint64_t{0};
    const size_t cells = hypothesis.size * Order;
    uint64_t* open = room(open_, cells);  // all ones until that n-gram is matched, then zero
    uint64_t* unmatched = room(unmatched_, cells);
    for (size_t r = 0; r < reference_count; ++r) {
        const Tokens reference = references[r];
        uint64_t* const flags = r == 0 ? unmatched : open;
        std::fill_n(flags, cells, all);
        for (size_t start = 0; start < reference.size; start += 64 - (Order - 1)) {
            const Positions::Window window(positions_, reference, start);
            uint64_t ends[Order] = {}, free[Order];
            std::fill_n(free, Order, start == 0 ? all : all << (Order - 1));
            uint64_t* flag = flags;
            for (const uint32_t id : hypothesis) {
                const uint64_t here = window[id];
                for (size_t n = Order - 1; n > 0; --n) ends[n] = ends[n - 1] << 1 & here;
                ends[0] = here;
                for (size_t n = 0; n < Order; ++n, ++flag) {
                    const uint64_t choices = ends[n] & *flag & free[n];
                    free[n] ^= choices & (0 - choices);
                    *flag &= uint64_t{0} - (choices == 0);
                }
            }
            if (start + 64 >= reference.size) break;
        }
        if (r > 0)
            for (size_t cell = 0; cell < cells; ++cell) unmatched[cell] &= open[cell];
    }
    size_t found[Order];
    std::fill_n(found, Order, hypothesis.size);
    for (size_t cell = 0; cell < cells; cell += Order)
        for (size_t n = 0; n < Order; ++n)
            found[n] += static_cast<size_t>(unmatched[cell + n]);  // adds -1 or 0
    std::copy_n(found, Order, matches);
}

// An n-gram is numbered as the pair of its first n - 1 tokens' number and its last token.
void NgramMatcher::count_by_numbering(Tokens hypothesis, const Tokens* references,
                                      size_t reference_count, size_t order, size_t* matches) {
    size_t total = hypothesis.size;
    for (size_t r = 0; r < reference_count; ++r) total += references[r].size;
    grams_.assign(total, 0);
    std::fill_n(matches, order, 0);
    for (size_t n = 1; n <= order && (n == 1 || matches[n - 2] > 0); ++n) {
        Numbering numbering(storage_, total);
        allowed_.assign(total, 0);
        seen_.assign(total, 0);
        uint32_t* grams = grams_.data();
        const auto extend = [&](Tokens text) {
            const Tokens numbered{grams, ngram_count(text.size, n), total};
            for (size_t i = 0; i < numbered.size; ++i)
                grams[i] = numbering.number({grams[i], text[i + n - 1]});
            grams += text.size;
            return numbered;
        };
        for (size_t r = 0; r < reference_count; ++r) {
            const Tokens reference = extend(references[r]);
            for (const uint32_t gram : reference)
                allowed_[gram] = std::max(allowed_[gram], ++seen_[gram]);
            for (const uint32_t gram : reference) seen_[gram] = 0;
        }
        for (const uint32_t gram : extend(hypothesis))
            matches[n - 1] += ++seen_[gram] <= allowed_[gram];
    }
}

void NgramMatcher::count(Tokens hypothesis, const Tokens* references, size_t reference_count,
                         size_t order, size_t* matches) {
    const auto is_long = [](Tokens text) { return text.size > kLongestForBits; };
    if (reference_count > 0 && std::none_of(references, references + reference_count, is_long)) {
        switch (order) {
            case 1: return count_by_bits<1>(hypothesis, references, reference_count, matches);
            case 2: return count_by_bits<2>(hypothesis, references, reference_count, matches);
            case 3: return count_by_bits<3>(hypothesis, references, reference_count, matches);
            case 4: return count_by_bits<4>(hypothesis, references, reference_count, matches);
            case 5: return count_by_bits<5>(hypothesis, references, reference_count, matches);
            case 6: return count_by_bits<6>(hypothesis, references, reference_count, matches);
        }
    }
    count_by_numbering(hypothesis, references, reference_count, order, matches);
}

void SkipBigramMatcher::Occurrences::index(Tokens text) {
    first.assign(text.vocabulary, kNowhere);
    next.resize(text.size);
    for (size_t i = text.size; i-- > 0;) {
        next[i] = first[text[i]];
        first[text[i]] = static_cast<uint32_t>(i);
    }
}

size_t SkipBigramMatcher::total(size_t tokens, size_t skip) {
    if (tokens < 2) return 0;
    const size_t reach = std::min(skip + 1, tokens - 1);
    return reach * tokens - reach * (reach + 1) / 2;
}

size_t SkipBigramMatcher::count(Tokens hypothesis, Tokens reference, size_t skip) {
    in_hypothesis_.index(hypothesis);
    in_reference_.index(reference);
    size_t* unused = room(unused_, reference.vocabulary);  // all zero between first words

    // Calls visit(word, times) for the words that follow `first` within reach. Each place is
    // visited once, with the number of occurrences that reach it, so a frequent word is not
    // quadratic.
    const auto followers = [skip](Tokens text, const Occurrences& places, uint32_t first,
                                  auto visit) {
        size_t entering = places.first[first], leaving = entering, times = 0;
        for (size_t i = entering; i < text.size;) {
            if (times > 0) visit(text[i], times);
            if (times > 0 && i - leaving > skip) --times, leaving = places.next[leaving];
            if (i == entering) ++times, entering = places.next[entering];
            i = times > 0 ? i + 1 : entering;
        }
    };

    size_t matches = 0;
    for (size_t i = 0; i < hypothesis.size; ++i) {
        const uint32_t first = hypothesis[i];
        if (in_hypothesis_.first[first] != i || in_reference_.first[first] == kNowhere) continue;
        Interruptible::worked(std::min(skip, hypothesis.size + reference.size));
        followers(reference, in_reference_, first,
                  [&](uint32_t word, size_t times) { unused[word] += times; });
        followers(hypothesis, in_hypothesis_, first, [&](uint32_t word, size_t times) {
            const size_t taken = std::min(times, unused[word]);
            unused[word] -= taken;
            matches += taken;
        });
        followers(reference, in_reference_, first,
                  [&](uint32_t word, size_t) { unused[word] = 0; });
    }
    return matches;
}

}  // namespace textgauge
