// Translation edit rate's edits: greedy block shifts, then a banded edit distance.
//
// The search is heuristic, so its limits and tie-breaks are part of the metric. They are
// sacreBLEU's.
#pragma once

#include "segment.hpp"

namespace textgauge {

// The edits themselves. A hypothesis word is named by its place before any shift.
struct TerScript {
    std::vector<std::vector<uint32_t>> shifts;  // the words that each one moves
    std::vector<uint32_t> order;                // the words, after all the shifts
    std::vector<int> partners;  // for each reference word, a place in `order`; -1 if it is added
};

class TerSearch {
public:
    size_t edits(Tokens hypothesis, Tokens reference);
    static TerScript script(Tokens hypothesis, Tokens reference);

private:
    struct Shift {
        int gain = 0, length = 0, start = 0, target = 0;
        bool beats(const Shift& other) const;
    };
    // The columns of one row of the table that lie in the band.
    struct Band {
        int low, high;
        size_t offset;
    };

    void lay_out_bands();
    int cell(int i, int j) const;
    void next_row(int i, uint32_t word, const int* above, int* row) const;
    void fill_forward(int from);
    void fill_backward(int from);
    void align();
    Shift best_shift();
    void try_targets(int start, int match, int length, Shift& best);
    std::pair<int, int> apply(const Shift& shift, uint32_t* words) const;
    int distance_after(const Shift& shift);

    TerScript* script_ = nullptr;  // filled in along the way, if there is one
    int rows_ = 0, columns_ = 0, distance_ = 0, tried_ = 0;
    int stale_backward_ = 0;  // the backward table is right from this row on
    std::vector<uint32_t> words_, shifted_, reference_;
    std::vector<Band> bands_;
    std::vector<int> forward_, backward_, scratch_;
    std::vector<int> aligned_;  // for each reference word, the hypothesis word at or before it
    std::vector<uint8_t> wrong_word_, wrong_reference_;
    std::vector<int> first_place_, next_place_;  // of each word in the reference
};

}  // namespace textgauge
