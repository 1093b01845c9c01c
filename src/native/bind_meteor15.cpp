// Meteor 1.5's paraphrase index, alignments and counts.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "meteor15_search.hpp"
#include "parallel.hpp"

namespace textgauge {
namespace {

using namespace meteor;

using Numbers = Given<uint32_t>;
using WordFields = std::tuple<uint32_t, uint32_t, bool, std::vector<uint32_t>>;
using MatchFields = std::tuple<uint32_t, uint32_t, uint32_t, uint32_t, uint32_t>;

// A pair's row: for each side and kind of word, its length and its matches by stage; then chunks.
constexpr size_t kPerKind = 1 + kStages, kPerSide = 2 * kPerKind, kColumns = 2 * kPerSide + 1;

void feed(TableBuilder& builder, const nb::bytes& text) {
    const std::string_view piece(text.c_str(), text.size());
    const nb::gil_scoped_release released;
    builder.feed(piece);
}

nb::tuple finish(TableBuilder& builder) {
    auto owned = std::make_unique<std::vector<uint32_t>>(builder.finish());
    const nb::capsule owner(
        owned.get(), [](void* held) noexcept { delete static_cast<std::vector<uint32_t>*>(held); });
    std::vector<uint32_t>& data = *owned.release();
    const std::string& words = builder.vocabulary();
    return nb::make_tuple(Array<uint32_t>(data.data(), {data.size()}, owner),
                          nb::bytes(words.data(), words.size()));
}

class MeteorTexts {
public:
    MeteorTexts(const Table& table, std::vector<WordFields> words,
                std::vector<std::vector<uint32_t>> texts, size_t threads)
        : table_(table), sentences_(texts.size()), threads_(threads) {
        const nb::gil_scoped_release released;
        for (auto& [stem, in_table, is_function, synsets] : words)
            lexicon_.push_back({stem, in_table, is_function, std::move(synsets)});
        parallel_for(texts.size(), threads_, [&] {
            return
                [&](size_t i) { sentences_[i] = Sentence(std::move(texts[i]), lexicon_, table_); };
        });
    }

    Array<double> counts(const Numbers& hypotheses, const Numbers& references) const {
        const size_t pairs = hypotheses.size();
        if (references.size() != pairs) throw nb::value_error("expected pairs");
        Array<double> result = new_array<double>({pairs, kColumns});
        double* const out = result.data();
        std::fill_n(out, pairs * kColumns, 0.0);
        {
            const nb::gil_scoped_release released;
            std::atomic<bool> refused{false};
            parallel_for(pairs, threads_, [&] {
                return [&, worker = Worker()](size_t i) mutable {
                    if (refused) return;
                    const Sentence& hypothesis = sentences_.at(hypotheses.data()[i]);
                    const Sentence& reference = sentences_.at(references.data()[i]);
                    if (const auto chosen = align(hypothesis, reference, worker)) {
                        count(hypothesis, reference, *chosen, out + i * kColumns);
                    } else {
                        out[i * kColumns] = -1;
                        refused = true;
                    }
                };
            });
        }
        return result;
    }

    std::optional<std::vector<MatchFields>> alignment(size_t hypothesis, size_t reference) const {
        Worker worker;
        const auto chosen = align(sentences_.at(hypothesis), sentences_.at(reference), worker);
        if (!chosen) return std::nullopt;
        std::vector<MatchFields> fields;
        for (const Match& m : *chosen)
            fields.emplace_back(m.hypothesis_start, m.hypothesis_length, m.reference_start,
                                m.reference_length, m.stage);
        return fields;
    }

private:
    struct Worker {
        std::vector<Match> matches;
        BeamSearch search;
    };

    std::optional<std::vector<Match>> align(const Sentence& hypothesis, const Sentence& reference,
                                            Worker& worker) const {
        if (!find_matches(hypothesis, reference, lexicon_, table_, worker.matches))
            return std::nullopt;
        return worker.search.align(worker.matches, hypothesis.words.size(), reference.words.size());
    }

    void count(const Sentence& hypothesis, const Sentence& reference,
               const std::vector<Match>& chosen, double* row) const {
        const auto tally = [&](const Sentence& text, size_t start, size_t length, double* column) {
            for (size_t i = start; i < start + length; ++i)
                ++column[lexicon_[text.words[i]].is_function * kPerKind];
        };
        tally(hypothesis, 0, hypothesis.words.size(), row);
        tally(reference, 0, reference.words.size(), row + kPerSide);
        size_t chunks = 0, matched = 0, hypothesis_end = SIZE_MAX, reference_end = SIZE_MAX;
        for (const Match& m : chosen) {
            tally(hypothesis, m.hypothesis_start, m.hypothesis_length, row + 1 + m.stage);
            tally(reference, m.reference_start, m.reference_length, row + kPerSide + 1 + m.stage);
            chunks += m.hypothesis_start != hypothesis_end || m.reference_start != reference_end;
            hypothesis_end = m.hypothesis_start + m.hypothesis_length;
            reference_end = m.reference_start + m.reference_length;
            matched += m.hypothesis_length + m.reference_length;
        }
        const bool is_whole = matched == hypothesis.words.size() + reference.words.size();
        row[kColumns - 1] = is_whole && chunks == 1 ? 0.0 : static_cast<double>(chunks);
    }

    const Table& table_;
    std::vector<Word> lexicon_;
    std::vector<Sentence> sentences_;
    size_t threads_;
};

// Holds the array that the table borrows.
struct ParaphraseTable : Table {
    explicit ParaphraseTable(Numbers array)
        : Table(array.data(), array.size()), held(std::move(array)) {}
    Numbers held;
};

}  // namespace

void bind_meteor15(nb::module_& module) {
    module.attr("METEOR_MOST_WORDS") = kMostWords;
    module.attr("METEOR_MOST_MATCHES") = kMostMatches;
    nb::class_<TableBuilder>(module, "ParaphraseTableBuilder")
        .def(nb::init<>())
        .def("feed", &feed)
        .def("finish", &finish);
    nb::class_<ParaphraseTable>(module, "ParaphraseTable").def(nb::init<Numbers>());
    nb::class_<MeteorTexts>(module, "MeteorTexts")
        .def(nb::init<const ParaphraseTable&, std::vector<WordFields>,
                      std::vector<std::vector<uint32_t>>, size_t>(),
             nb::keep_alive<1, 2>())
        .def("counts", &MeteorTexts::counts)
        .def("alignment", &MeteorTexts::alignment);
}

}  // namespace textgauge
