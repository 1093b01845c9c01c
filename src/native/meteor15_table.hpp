// Meteor's paraphrase table as one array of 32-bit numbers, which can be mapped from a file.
//
// Every phrase is a node of a trie over word numbers. Nodes are numbered breadth first from the
// root, 0, so that a node's children are consecutive and sorted by word. The array holds:
//
//   nodes, entries, first_child[nodes + 1], word[nodes], first_entry[nodes + 1], target[entries]
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace textgauge::meteor {

class Table {
public:
    // Borrows the array. Throws std::invalid_argument if a lookup could leave it.
    Table(const uint32_t* data, size_t size);

    // The phrase that is one word longer, or 0 if no phrase of the table starts so.
    uint32_t extend(uint32_t phrase, uint32_t word) const;

    // A phrase's paraphrases, in the order of the file.
    std::pair<const uint32_t*, const uint32_t*> paraphrases(uint32_t phrase) const {
        return {target_ + first_entry_[phrase], target_ + first_entry_[phrase + 1]};
    }

private:
    const uint32_t *first_child_, *word_, *first_entry_, *target_;
};

// Reads the table's text, where an entry is three lines: probability, phrase, paraphrase.
// Throws std::invalid_argument, naming the line, at anything else.
class TableBuilder {
public:
    // Takes the next piece of the text, which may end anywhere.
    void feed(std::string_view text);

    // The array. It uses up the entries.
    std::vector<uint32_t> finish();

    // Each word and a newline, in the order of their numbers.
    const std::string& vocabulary() const { return vocabulary_; }

private:
    struct Node {
        uint32_t parent, word;
    };

    void read_line(std::string_view line);
    uint32_t phrase_of(std::string_view line);
    uint32_t& slot_of(Node node);
    uint32_t child(Node node);
    [[noreturn]] void refuse(const char* reason) const;

    std::string pending_, vocabulary_, word_, last_line_;
    uint32_t last_phrase_ = 0;
    size_t lines_ = 0;
    std::unordered_map<std::string, uint32_t> words_;
    std::vector<Node> nodes_{Node{0, 0}};
    std::vector<uint32_t> slots_ = std::vector<uint32_t>(16);  // a hash table of nodes; 0 is free
    std::vector<uint32_t> sources_, targets_;
};

}  // namespace textgauge::meteor
