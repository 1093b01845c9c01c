// The tokenisers. Each gives every character a role, and one loop turns roles into tokens.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "text.hpp"

namespace textgauge {

enum class Scheme {
    kWhitespace,           // str.split()
    k13a,                  // mteval-v13a
    kInternational,        // mteval-v14's international mode
    kChinese,              // 13a's rules, and each Chinese character alone
    kCharacters,           // every character but white space
    kCharactersAndSpaces,  // every character
    kChrfWords,            // words, with one leading or trailing punctuation mark split off
    kAsciiWords,           // runs of a-z, A-Z and 0-9
    kUnicodeWords,         // runs of letters and digits of any script
};

// The values of `Tokenizer::categories`; text/categories.py builds the table.
enum Category : uint8_t {
    kOther,
    kLetter,
    kUnspacedLetter,  // of a script that puts no spaces between words
    kMark,
    kDecimalDigit,
    kOtherNumber,
    kPunctuation,
    kSymbol,
    kUnspacedNumber,  // such as the Chinese zero
};

struct Tokenizer {
    Scheme scheme = Scheme::kWhitespace;
    bool lowercase = false;
    bool stem = false;                    // Porter stems for words of over three letters
    const uint8_t* categories = nullptr;  // a Category for each code point, where a scheme needs it

    bool by_character() const {
        return scheme == Scheme::kCharacters || scheme == Scheme::kCharactersAndSpaces;
    }
};

// Collects the tokens of any number of texts as UTF-8. One a thread: it reuses its buffers.
class TokenWriter {
public:
    struct Span {
        size_t start, size;
    };

    explicit TokenWriter(const Tokenizer& tokenizer);

    void clear() { count_ = used_ = 0; }
    void append(Text text);

    size_t count() const { return count_; }
    // Sixteen bytes can be read from the start of a token, even if they run past its end.
    const uint8_t* bytes(size_t token) const { return bytes_.data() + spans_[token].start; }
    size_t size(size_t token) const { return spans_[token].size; }
    std::string_view operator[](size_t token) const {
        return {reinterpret_cast<const char*>(bytes(token)), size(token)};
    }

private:
    uint8_t role_outside_ascii(uint32_t c) const;
    template <class Char>
    size_t split(Char* text, size_t size);
    template <class Char>
    uint8_t assign_roles(const Char* text, size_t size);
    size_t find_tokens(size_t size);
    void append_ascii(const uint8_t* text, size_t size);
    void append_wide(Text text);
    void stem_from(size_t first);

    const Tokenizer tokenizer_;
    std::array<uint8_t, 128> ascii_roles_;
    std::vector<uint8_t> bytes_, roles_;
    std::vector<uint32_t> wide_, starts_, ends_;
    std::vector<Span> spans_;
    std::string word_;
    size_t count_ = 0, used_ = 0;
};

}  // namespace textgauge
