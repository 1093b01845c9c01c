#include "meteor15_table.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "bits.hpp"

namespace textgauge::meteor {
namespace {

// Far above the released tables, and low enough that every count fits in 32 bits.
constexpr size_t kLongestLine = 10'000;
constexpr size_t kMostItems = 100'000'000;

bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\f'; }

template <class T>
void release(std::vector<T>& items) {
    std::vector<T>().swap(items);
}

}  // namespace

Table::Table(const uint32_t* data, size_t size) {
    const auto check = [](bool sound) {
        if (!sound) throw std::invalid_argument("not a paraphrase index");
    };
    check(size >= 2 && data[0] > 0 && size == 4 + 3 * uint64_t{data[0]} + data[1]);
    const size_t nodes = data[0], entries = data[1];
    first_child_ = data + 2;
    word_ = first_child_ + nodes + 1;
    first_entry_ = word_ + nodes;
    target_ = first_entry_ + nodes + 1;
    check(std::is_sorted(first_child_, word_) && first_child_[nodes] == nodes);
    check(std::is_sorted(first_entry_, target_) && first_entry_[nodes] == entries);
}

uint32_t Table::extend(uint32_t phrase, uint32_t word) const {
    const uint32_t* const end = word_ + first_child_[phrase + 1];
    const uint32_t* const found = std::lower_bound(word_ + first_child_[phrase], end, word);
    return found != end && *found == word ? static_cast<uint32_t>(found - word_) : 0;
}

void TableBuilder::refuse(const char* reason) const {
    throw std::invalid_argument("line " + std::to_string(lines_ + 1) + " " + reason);
}

void TableBuilder::feed(std::string_view text) {
    for (size_t end; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1)) {
        if (pending_.empty()) {
            read_line(text.substr(0, end));
        } else {
            read_line(pending_.append(text.substr(0, end)));
            pending_.clear();
        }
    }
    if (pending_.append(text).size() > kLongestLine) refuse("is too long");
}

void TableBuilder::read_line(std::string_view line) {
    if (line.size() > kLongestLine) refuse("is too long");
    if (std::max(nodes_.size(), sources_.size()) > kMostItems) refuse("is beyond the size limit");
    if (lines_ % 3 == 0) {
        // Meteor ignores the probability, and so here it only shows that the lines are in step.
        if (line.empty() || line[0] < '0' || line[0] > '9') refuse("is not a probability");
    } else if (lines_ % 3 == 1) {
        if (last_phrase_ == 0 || line != last_line_) last_phrase_ = phrase_of(last_line_ = line);
        sources_.push_back(last_phrase_);
    } else {
        targets_.push_back(phrase_of(line));
    }
    ++lines_;
}

uint32_t TableBuilder::phrase_of(std::string_view line) {
    uint32_t phrase = 0;
    for (auto at = line.begin(); (at = std::find_if_not(at, line.end(), is_space)) != line.end();) {
        const auto end = std::find_if(at, line.end(), is_space);
        word_.assign(at, end);
        const auto [word, is_new] = words_.try_emplace(word_, static_cast<uint32_t>(words_.size()));
        if (is_new) vocabulary_.append(word_).push_back('\n');
        phrase = child({phrase, word->second});
        at = end;
    }
    if (phrase == 0) refuse("is blank");
    return phrase;
}

uint32_t& TableBuilder::slot_of(Node node) {
    const uint64_t key = uint64_t{node.parent} << 32 | node.word;
    for (auto at = static_cast<size_t>(mix(key) >> 32);; ++at) {
        uint32_t& slot = slots_[at & (slots_.size() - 1)];
        if (slot == 0 || (nodes_[slot].parent == node.parent && nodes_[slot].word == node.word))
            return slot;
    }
}

uint32_t TableBuilder::child(Node node) {
    if (2 * nodes_.size() > slots_.size()) {
        slots_.assign(2 * slots_.size(), 0);
        for (uint32_t i = 1; i < nodes_.size(); ++i) slot_of(nodes_[i]) = i;
    }
    uint32_t& slot = slot_of(node);
    if (slot == 0) {
        slot = static_cast<uint32_t>(nodes_.size());
        nodes_.push_back(node);
    }
    return slot;
}

std::vector<uint32_t> TableBuilder::finish() {
    if (!pending_.empty()) feed("\n");
    if (lines_ == 0 || lines_ % 3 != 0) refuse("is missing");
    release(slots_);
    const size_t count = nodes_.size(), entries = targets_.size();

    // Each node's children, by a counting sort on the parent.
    std::vector<uint32_t> starts(count + 2), children(count - 1);
    for (size_t i = 1; i < count; ++i) ++starts[nodes_[i].parent + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (uint32_t i = 1; i < count; ++i) children[starts[nodes_[i].parent + 1]++] = i;

    std::vector<uint32_t> data(4 + 3 * count + entries), queue{0}, renumbered(count);
    data[0] = static_cast<uint32_t>(count);
    data[1] = static_cast<uint32_t>(entries);
    uint32_t* const first_child = data.data() + 2;
    uint32_t* const word = first_child + count + 1;
    uint32_t* const first_entry = word + count;
    uint32_t* const target = first_entry + count + 1;

    queue.reserve(count);
    for (uint32_t i = 0; i < count; ++i) {
        const uint32_t node = queue[i];
        renumbered[node] = i;
        word[i] = nodes_[node].word;
        first_child[i] = static_cast<uint32_t>(queue.size());
        const auto from = children.begin() + starts[node], to = children.begin() + starts[node + 1];
        std::sort(from, to,
                  [&](uint32_t a, uint32_t b) { return nodes_[a].word < nodes_[b].word; });
        queue.insert(queue.end(), from, to);
    }
    first_child[count] = static_cast<uint32_t>(count);

    // Filled from the back, which keeps the file's order: the search breaks ties by it.
    for (const uint32_t source : sources_) ++first_entry[renumbered[source]];
    std::partial_sum(first_entry, target, first_entry);
    for (size_t i = entries; i-- > 0;)
        target[--first_entry[renumbered[sources_[i]]]] = renumbered[targets_[i]];

    std::string vocabulary = std::move(vocabulary_);
    *this = TableBuilder();
    vocabulary_ = std::move(vocabulary);
    return data;
}

}  // namespace textgauge::meteor
