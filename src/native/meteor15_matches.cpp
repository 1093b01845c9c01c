#include "meteor15_matches.hpp"

#include <algorithm>
#include <tuple>

namespace textgauge::meteor {

SpanIndex::SpanIndex(std::vector<Span> spans) : spans_(std::move(spans)) {
    std::sort(spans_.begin(), spans_.end(), [](const Span& a, const Span& b) {
        return std::tie(a.key, a.start) < std::tie(b.key, b.start);
    });
    for (const Span& span : spans_) may_have_.set(span.key % may_have_.size());
}

size_t SpanIndex::first(uint32_t key) const {
    const auto is_before = [key](const Span& span) { return span.key < key; };
    return std::partition_point(spans_.begin(), spans_.end(), is_before) - spans_.begin();
}

Sentence::Sentence(std::vector<uint32_t> text, const std::vector<Word>& lexicon, const Table& table)
    : words(std::move(text)) {
    if (words.size() > kMostWords) return;
    std::vector<Span> stems, synsets;
    for (uint32_t start = 0; start < words.size(); ++start) {
        const Word& word = lexicon.at(words[start]);
        stems.push_back({word.stem, start, 1});
        for (const uint32_t synset : word.synsets) synsets.push_back({synset, start, 1});
        for (uint32_t last = start, phrase = 0; last < words.size(); ++last) {
            phrase = table.extend(phrase, lexicon.at(words[last]).in_table);
            if (phrase == 0) break;
            phrases.push_back({phrase, start, last - start + 1});
        }
    }
    by_stem = SpanIndex(std::move(stems));
    by_synset = SpanIndex(std::move(synsets));
    by_phrase = SpanIndex(phrases);
}

namespace {

// Calls `add(own, other)` for each phrase of `text` and each of its paraphrases in `other`.
template <class Add>
void for_each_paraphrase(const Sentence& text, const Sentence& other, const Table& table, Add add) {
    for (const Span& phrase : text.phrases)
        for (auto [target, end] = table.paraphrases(phrase.key); target != end; ++target)
            other.by_phrase.for_each(*target, [&](const Span& found) { add(phrase, found); });
}

struct TooManyMatches {};

void collect(const Sentence& hypothesis, const Sentence& reference,
             const std::vector<Word>& lexicon, const Table& table, std::vector<Match>& matches) {
    const auto add = [&](const Span& own, const Span& wanted, Stage stage) {
        if (matches.size() == kMostMatches) throw TooManyMatches();
        matches.push_back({own.start, own.length, wanted.start, wanted.length, stage});
    };
    // Equal texts get exact matches alone, so that the search cannot be led astray.
    const bool are_equal = hypothesis.words == reference.words;
    std::vector<uint32_t> synonyms;
    for (uint32_t at = 0; at < reference.words.size(); ++at) {
        const uint32_t number = reference.words[at];
        const Word& word = lexicon[number];
        const Span wanted{0, at, 1};
        hypothesis.by_stem.for_each(word.stem, [&](const Span& own) {
            if (hypothesis.words[own.start] == number) add(own, wanted, kExact);
        });
        if (are_equal) continue;
        hypothesis.by_stem.for_each(word.stem, [&](const Span& own) {
            if (hypothesis.words[own.start] != number) add(own, wanted, kStem);
        });
        synonyms.clear();
        for (const uint32_t synset : word.synsets)
            hypothesis.by_synset.for_each(synset, [&](const Span& own) {
                if (hypothesis.words[own.start] != number) synonyms.push_back(own.start);
            });
        std::sort(synonyms.begin(), synonyms.end());
        synonyms.erase(std::unique(synonyms.begin(), synonyms.end()), synonyms.end());
        for (const uint32_t start : synonyms) add({0, start, 1}, wanted, kSynonym);
    }
    if (are_equal) return;
    for_each_paraphrase(reference, hypothesis, table, [&](const Span& wanted, const Span& own) {
        add(own, wanted, kParaphrase);
    });
    for_each_paraphrase(hypothesis, reference, table, [&](const Span& own, const Span& wanted) {
        add(own, wanted, kParaphrase);
    });
    std::stable_sort(matches.begin(), matches.end(), [](const Match& a, const Match& b) {
        return a.reference_start < b.reference_start;
    });
}

}  // namespace

bool find_matches(const Sentence& hypothesis, const Sentence& reference,
                  const std::vector<Word>& lexicon, const Table& table,
                  std::vector<Match>& matches) {
    matches.clear();
    if (std::max(hypothesis.words.size(), reference.words.size()) > kMostWords) return false;
    try {
        collect(hypothesis, reference, lexicon, table, matches);
    } catch (const TooManyMatches&) {
        return false;
    }
    return true;
}

}  // namespace textgauge::meteor
