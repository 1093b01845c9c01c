// The texts of one segment as small integers.
//
// Tokens are numbered within the segment, not across the corpus. The tables then fit in the
// processor's first cache, the loops can index arrays by token, and threads share nothing.
#pragma once

#include "numbering.hpp"
#include "tokenizer.hpp"

namespace textgauge {

struct Tokens {
    const uint32_t* ids;
    size_t size;
    size_t vocabulary;  // every id in the segment is below this

    uint32_t operator[](size_t i) const { return ids[i]; }
    const uint32_t* begin() const { return ids; }
    const uint32_t* end() const { return ids + size; }
    Tokens slice(size_t start, size_t count) const { return {ids + start, count, vocabulary}; }
};

// A view of numbered texts, each of one or more lines.
struct Segment {
    const uint32_t* ids;
    const uint32_t* line_start;  // into `ids`, with one more for the end
    const uint32_t* first_line;  // of each text, with one more for the end
    size_t texts, vocabulary;

    Tokens operator[](size_t text) const { return lines(first_line[text], first_line[text + 1]); }
    size_t line_count(size_t text) const { return first_line[text + 1] - first_line[text]; }
    Tokens line(size_t text, size_t k) const {
        return lines(first_line[text] + k, first_line[text] + k + 1);
    }
    Tokens lines(size_t from, size_t to) const {
        return {ids + line_start[from], size_t{line_start[to] - line_start[from]}, vocabulary};
    }
};

// One a thread. A segment that it returns is good until it encodes the next.
class SegmentEncoder {
public:
    // With `by_line`, each text is tokenised a line at a time; otherwise it is one line.
    SegmentEncoder(const Tokenizer& tokenizer, bool by_line)
        : tokenizer_(tokenizer), by_line_(by_line), writer_(tokenizer) {}

    Segment encode(const std::vector<Text>& texts);

private:
    size_t append_words(Text line);
    size_t append_characters(Text line);
    size_t number_words();
    size_t number_characters();

    const Tokenizer tokenizer_;
    const bool by_line_;
    TokenWriter writer_;
    Numbering::Storage storage_;
    std::vector<uint32_t> ids_, lowered_, line_start_, first_line_, first_use_;
    bool wide_ = false;
};

// Copies of segments that outlive their encoder.
class SegmentStore {
public:
    Segment keep(const Segment& segment);

private:
    const uint32_t* copy(const uint32_t* values, size_t count);

    std::vector<std::vector<uint32_t>> blocks_;  // never grown past their capacity, so never moved
};

// For each token, the places where it stands in a window of up to 64 tokens, as bits.
class Positions {
public:
    // The table is all zero between uses, so a window costs its own length and not the
    // vocabulary's.
    class Window {
    public:
        Window(Positions& positions, Tokens text, size_t start)
            : table_(room(positions.table_, text.vocabulary)),
              tokens_(text.slice(start, std::min<size_t>(64, text.size - start))) {
            for (size_t i = 0; i < tokens_.size; ++i) table_[tokens_[i]] |= uint64_t{1} << i;
        }
        Window(const Window&) = delete;
        ~Window() {
            for (const uint32_t id : tokens_) table_[id] = 0;
        }

        uint64_t operator[](uint32_t id) const { return table_[id]; }
        size_t size() const { return tokens_.size; }

    private:
        uint64_t* const table_;
        const Tokens tokens_;
    };

private:
    std::vector<uint64_t> table_;
};

}  // namespace textgauge
