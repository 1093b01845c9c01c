// Published scores depend on two oddities of the original search, so both are kept; each is marked.
#include "meteor15_search.hpp"

#include <algorithm>
#include <tuple>

namespace textgauge::meteor {
namespace {

constexpr size_t kBeam = 40;

uint32_t distance_of(const Match& match) {
    const auto [low, high] = std::minmax(match.hypothesis_start, match.reference_start);
    return high - low;
}

}  // namespace

void BeamSearch::Path::take(const Match& match, uint32_t index) {
    // Oddity: an inexact match weighs a half, rounded down, so that one of single words weighs 0.
    const uint32_t divisor = match.stage == kExact ? 1 : 2;
    coverage += match.hypothesis_length / divisor + match.reference_length / divisor;
    if (chunk_end != match.hypothesis_start) close_chunk();
    chunk_end = match.hypothesis_start + match.hypothesis_length;
    next_word = match.reference_start + match.reference_length;
    taken = index;
}

void BeamSearch::Path::close_chunk() {
    chunks += chunk_end != kNone;
    chunk_end = kNone;
}

bool BeamSearch::Path::operator<(const Path& other) const {
    return std::tie(other.coverage, chunks, distance, order) <
           std::tie(coverage, other.chunks, other.distance, other.order);
}

// Keeps the best paths that were offered in this step, in order.
void BeamSearch::offer(Path path) {
    path.order = offers_++;
    if (offered_.size() == kBeam) {
        if (offered_.back() < path) return;
        offered_.pop_back();
    }
    offered_.insert(std::upper_bound(offered_.begin(), offered_.end(), path), path);
}

// Makes those the beam. Only now is it worth recording what each has taken.
void BeamSearch::advance(const std::vector<Match>& matches) {
    for (uint32_t row = 0; row < offered_.size(); ++row) {
        Path& path = offered_[row];
        uint64_t* const used = &next_used_[row * width_];
        std::copy_n(&used_[path.row * width_], width_, used);
        path.row = row;
        if (path.taken == kNone) continue;
        for (uint32_t i = matches[path.taken].hypothesis_start; i < path.chunk_end; ++i)
            used[i / 64] |= uint64_t{1} << i % 64;
        links_.push_back({path.taken, path.last_link});
        path.last_link = static_cast<uint32_t>(links_.size() - 1);
        path.taken = kNone;
    }
    used_.swap(next_used_);
    paths_.swap(offered_);
    offered_.clear();
    offers_ = 0;
}

bool BeamSearch::is_free(const Path& path, const Match& match) const {
    const uint32_t end = match.hypothesis_start + match.hypothesis_length;
    for (uint32_t i = match.hypothesis_start; i < end; ++i)
        if (used_[path.row * width_ + i / 64] >> i % 64 & 1) return false;
    return true;
}

std::vector<Match> BeamSearch::align(const std::vector<Match>& matches, size_t hypothesis_words,
                                     size_t reference_words) {
    hypothesis_claims_.assign(hypothesis_words, 0);
    reference_claims_.assign(reference_words, 0);
    for (const Match& match : matches) {
        for (uint32_t i = 0; i < match.hypothesis_length; ++i)
            ++hypothesis_claims_[match.hypothesis_start + i];
        for (uint32_t i = 0; i < match.reference_length; ++i)
            ++reference_claims_[match.reference_start + i];
    }
    const auto has_no_rival = [&](const Match& match) {
        const auto once = [](const uint32_t* claims, uint32_t length) {
            return std::all_of(claims, claims + length, [](uint32_t n) { return n == 1; });
        };
        return once(&hypothesis_claims_[match.hypothesis_start], match.hypothesis_length) &&
               once(&reference_claims_[match.reference_start], match.reference_length);
    };

    width_ = hypothesis_words / 64 + 1;
    used_.assign(kBeam * width_, 0);
    next_used_.resize(used_.size());
    links_.clear();
    paths_.assign(1, Path());

    for (uint32_t word = 0, first = 0, end = 0; word < reference_words; ++word, first = end) {
        while (end < matches.size() && matches[end].reference_start == word) ++end;
        const bool is_certain = end == first + 1 && has_no_rival(matches[first]);
        for (Path& path : paths_) {
            if (word < path.next_word) {
                offer(path);
                continue;
            }
            if (is_certain) {
                path.take(matches[first], first);
                path.distance += distance_of(matches[first]);
                offer(path);
                continue;
            }
            for (uint32_t i = first; i < end; ++i) {
                if (!is_free(path, matches[i])) continue;
                Path longer = path;
                longer.take(matches[i], i);
                offer(longer);
                // Oddity: a match's distance is charged to the choices after it, not to itself.
                path.distance += distance_of(matches[i]);
            }
            path.close_chunk();
            offer(path);
        }
        advance(matches);
    }
    for (Path& path : paths_) {
        path.close_chunk();
        offer(path);
    }
    advance(matches);

    std::vector<Match> chosen;
    for (uint32_t link = paths_[0].last_link; link != kNone; link = links_[link].previous)
        chosen.push_back(matches[links_[link].match]);
    std::reverse(chosen.begin(), chosen.end());
    return chosen;
}

}  // namespace textgauge::meteor
