// The fast path of a tokeniser written in Python: only a text's unusual words are shown to it.
#pragma once

#include <string>
#include <vector>

#include "bindings.hpp"

namespace textgauge {

// Needs the GIL. A word is a run of characters between white space.
class WordRewriter {
public:
    // Words of ASCII letters stay as they are, unless their lower case is among the exceptions.
    WordRewriter(const nb::tuple& exceptions, nb::handle rule);

    // The text with `rule(word)` in place of every other word; None as soon as the rule gives None.
    nb::object rewrite(nb::handle string);

private:
    template <class Char>
    bool is_exception(const Char* word, size_t size) const;
    template <class Char>
    bool fill(nb::handle string, const Char* text, size_t size);

    std::vector<std::string> exceptions_;
    uint32_t initials_ = 0;  // a bit for each letter that an exception starts with
    nb::handle rule_;
    std::vector<uint32_t> out_;
};

}  // namespace textgauge
