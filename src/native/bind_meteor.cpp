// The greedy alignment behind NLTK's METEOR. Python has numbered the words and their stems.
#include <vector>

#include "bindings.hpp"
#include "parallel.hpp"

namespace textgauge {
namespace {

using Indices = Given<int64_t>;

constexpr int64_t kNone = -1;
// Starting a thread costs about as much as aligning this many pairs.
constexpr size_t kPairsPerThread = 256;

enum Stage : int64_t { kExact, kStem, kSynonym };

struct Range {
    const int64_t* data;
    size_t size;

    int64_t operator[](size_t i) const { return data[i]; }
    const int64_t* begin() const { return data; }
    const int64_t* end() const { return data + size; }
};

Range range_below(const Indices& values, size_t limit) {
    const Range range{values.data(), values.size()};
    for (const int64_t value : range)
        if (static_cast<size_t>(value) >= limit) throw nb::value_error("an index is out of range");
    return range;
}

// List i is values[offsets[i]:offsets[i + 1]].
class Lists {
public:
    Lists(const Indices& values, const Indices& offsets, size_t limit)
        : values_(range_below(values, limit)), offsets_(range_below(offsets, values.size() + 1)) {
        if (offsets_.size == 0 || !std::is_sorted(offsets_.begin(), offsets_.end()))
            throw nb::value_error("the offsets do not partition the values");
    }

    size_t size() const { return offsets_.size - 1; }
    Range operator[](size_t i) const {
        return {values_.data + offsets_[i], static_cast<size_t>(offsets_[i + 1] - offsets_[i])};
    }

private:
    Range values_, offsets_;
};

struct Lexicon {
    Lists synonyms;  // of each stem, as stems
    Range stems;     // of each word

    Lexicon(const Indices& word_stems, const Indices& values, const Indices& offsets)
        : synonyms(values, offsets, std::max<size_t>(offsets.size(), 1) - 1),
          stems(range_below(word_stems, synonyms.size())) {}
};

struct Link {
    int64_t reference = kNone;
    Stage stage = kExact;
};

// One a thread. In each stage, the hypothesis's free words go from last to first, and each takes
// the last free word of the reference that it matches.
class Aligner {
public:
    explicit Aligner(const Lexicon& lexicon)
        : lexicon_(lexicon), last_(std::max(lexicon.stems.size, lexicon.synonyms.size()), kNone) {}

    // A link for each word of the hypothesis, good until the next call.
    const std::vector<Link>& align(Range hypothesis, Range reference) {
        links_.assign(hypothesis.size, Link());
        taken_.assign(reference.size, false);
        earlier_.resize(reference.size);
        const auto word = [](int64_t id) { return id; };
        const auto stem = [&](int64_t id) { return lexicon_.stems[id]; };
        match(kExact, hypothesis, reference, word, word);
        match(kStem, hypothesis, reference, stem, stem);
        match(kSynonym, hypothesis, reference, stem, [&](int64_t id) {
            int64_t best = stem(id);
            for (const int64_t synonym : lexicon_.synonyms[stem(id)])
                if (last_[synonym] > last_[best]) best = synonym;
            return best;
        });
        return links_;
    }

private:
    // Free reference words are stacked by `key`; a hypothesis word pops the stack that it `wants`.
    template <class Key, class Wants>
    void match(Stage stage, Range hypothesis, Range reference, Key key, Wants wants) {
        for (size_t j = 0; j < reference.size; ++j) {
            if (taken_[j]) continue;
            int64_t& top = last_[key(reference[j])];
            earlier_[j] = top;
            top = static_cast<int64_t>(j);
        }
        for (size_t i = hypothesis.size; i-- > 0;) {
            if (links_[i].reference != kNone) continue;
            int64_t& top = last_[wants(hypothesis[i])];
            if (top == kNone) continue;
            links_[i] = {top, stage};
            taken_[top] = true;
            top = earlier_[top];
        }
        for (const int64_t id : reference) last_[key(id)] = kNone;
    }

    const Lexicon& lexicon_;
    std::vector<int64_t> last_, earlier_;  // the tops of the stacks, and what lies under each word
    std::vector<uint8_t> taken_;
    std::vector<Link> links_;
};

Array<double> meteor_counts(const Indices& ids, const Indices& offsets, const Indices& stems,
                            const Indices& synonyms, const Indices& synonym_offsets,
                            const Indices& hypotheses, const Indices& references, size_t threads) {
    const Lexicon lexicon(stems, synonyms, synonym_offsets);
    const Lists texts(ids, offsets, stems.size());
    const Range left = range_below(hypotheses, texts.size());
    const Range right = range_below(references, texts.size());
    if (left.size != right.size) throw nb::value_error("expected a reference for each hypothesis");

    Array<double> result = new_array<double>({left.size, 4});
    double* const out = result.data();
    {
        const nb::gil_scoped_release released;
        parallel_for(left.size, std::min(threads, 1 + left.size / kPairsPerThread), [&] {
            return [&, aligner = Aligner(lexicon)](size_t pair) mutable {
                const Range hypothesis = texts[left[pair]], reference = texts[right[pair]];
                size_t matches = 0, chunks = 0;
                int64_t before = kNone;
                for (const Link& link : aligner.align(hypothesis, reference)) {
                    if (link.reference != kNone) {
                        ++matches;
                        chunks += before == kNone || link.reference != before + 1;
                    }
                    before = link.reference;
                }
                double* row = out + 4 * pair;
                for (const size_t value : {hypothesis.size, reference.size, matches, chunks})
                    *row++ = static_cast<double>(value);
            };
        });
    }
    return result;
}

nb::list meteor_links(const Indices& ids, const Indices& offsets, const Indices& stems,
                      const Indices& synonyms, const Indices& synonym_offsets) {
    const Lexicon lexicon(stems, synonyms, synonym_offsets);
    const Lists texts(ids, offsets, stems.size());
    if (texts.size() != 2) throw nb::value_error("expected a hypothesis and a reference");
    Aligner aligner(lexicon);
    const std::vector<Link>& links = aligner.align(texts[0], texts[1]);
    nb::list result;
    for (size_t i = 0; i < links.size(); ++i)
        if (links[i].reference != kNone)
            result.append(nb::make_tuple(i, links[i].reference, int64_t{links[i].stage}));
    return result;
}

}  // namespace

void bind_meteor(nb::module_& module) {
    module.def("meteor_counts", &meteor_counts);
    module.def("meteor_links", &meteor_links);
}

}  // namespace textgauge
