// Meteor 1.5's beam search for the matches that make up an alignment.
#pragma once

#include "meteor15_matches.hpp"

namespace textgauge::meteor {

// Keeps its buffers from one pair to the next.
class BeamSearch {
public:
    // Some of `matches` (as `find_matches` orders them) that share no word, in reference order.
    std::vector<Match> align(const std::vector<Match>& matches, size_t hypothesis_words,
                             size_t reference_words);

private:
    static constexpr uint32_t kNone = UINT32_MAX;

    struct Path {
        uint32_t coverage = 0, chunks = 0;
        uint64_t distance = 0;
        uint32_t order = 0;          // of creation within a step, which breaks ties
        uint32_t next_word = 0;      // the first reference word that is still undecided
        uint32_t chunk_end = kNone;  // in the hypothesis, if a chunk is open
        uint32_t last_link = kNone;  // into `links_`
        uint32_t taken = kNone;      // a match of this step, not yet in `links_` and `used_`
        uint32_t row = 0;            // of `used_`

        void take(const Match& match, uint32_t index);
        void close_chunk();
        bool operator<(const Path& other) const;
    };
    struct Link {
        uint32_t match, previous;
    };

    void offer(Path path);
    void advance(const std::vector<Match>& matches);
    bool is_free(const Path& path, const Match& match) const;

    std::vector<Path> paths_, offered_;
    uint32_t offers_ = 0;
    std::vector<Link> links_;
    std::vector<uint64_t> used_, next_used_;  // for each path, a bit for each hypothesis word
    size_t width_ = 0;
    std::vector<uint32_t> hypothesis_claims_, reference_claims_;
};

}  // namespace textgauge::meteor
