// Longest common subsequences and edit distance, 64 reference tokens to a machine word.
#pragma once

#include "segment.hpp"

namespace textgauge {

class SequenceMatcher {
public:
    size_t lcs(Tokens hypothesis, Tokens reference);
    size_t edit_distance(Tokens hypothesis, Tokens reference);
    // ROUGE-Lsum's hits between two texts of a segment that was encoded by line.
    size_t union_lcs(const Segment& segment, size_t hypothesis, size_t reference);

private:
    void mark_lcs(Tokens hypothesis, Tokens reference, uint8_t* marks);

    Positions positions_;
    std::vector<uint8_t> carries_, marks_;
    std::vector<uint64_t> columns_, saved_carries_;
    std::vector<uint32_t> unused_;
};

}  // namespace textgauge
