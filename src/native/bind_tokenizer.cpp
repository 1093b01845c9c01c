#include "bindings.hpp"
#include "porter.hpp"
#include "rewriter.hpp"
#include "tokenizer.hpp"

namespace textgauge {
namespace {

constexpr size_t kCodePoints = 0x110000;

void construct(Tokenizer* self, Scheme scheme, bool lowercase, bool stem,
               const nb::bytes& categories) {
    const bool needs_table = scheme == Scheme::kInternational || scheme == Scheme::kUnicodeWords;
    if (needs_table && categories.size() != kCodePoints)
        throw nb::value_error("expected a category for each code point");
    new (self) Tokenizer{scheme, lowercase, stem, static_cast<const uint8_t*>(categories.data())};
}

nb::list split(const Tokenizer& tokenizer, const nb::tuple& texts) {
    TokenWriter writer(tokenizer);
    nb::list result, owner;
    for (const nb::handle text : texts) {
        writer.clear();
        writer.append(text_to_tokenize(text, tokenizer.lowercase, owner));
        nb::list tokens;
        for (size_t k = 0; k < writer.count(); ++k) tokens.append(string_of(writer[k]));
        result.append(tokens);
    }
    return result;
}

nb::list rewrite_words(const nb::tuple& texts, const nb::tuple& exceptions, nb::handle of_word,
                       nb::handle of_text) {
    WordRewriter rewriter(exceptions, of_word);
    nb::list result;
    for (const nb::handle text : texts) {
        const nb::object rewritten = rewriter.rewrite(text);
        result.append(rewritten.is_none() ? of_text(text) : rewritten);
    }
    return result;
}

nb::str stem(const nb::str& word) {
    const nb::bytes bytes = utf8_of(word);
    std::string utf8(bytes.c_str(), bytes.size());
    porter_stem(utf8);
    return string_of(utf8);
}

}  // namespace

void bind_tokenizer(nb::module_& module) {
    nb::enum_<Scheme>(module, "Scheme")
        .value("WHITESPACE", Scheme::kWhitespace)
        .value("MTEVAL_13A", Scheme::k13a)
        .value("INTERNATIONAL", Scheme::kInternational)
        .value("CHINESE", Scheme::kChinese)
        .value("CHARACTERS", Scheme::kCharacters)
        .value("CHARACTERS_AND_SPACES", Scheme::kCharactersAndSpaces)
        .value("CHRF_WORDS", Scheme::kChrfWords)
        .value("ASCII_WORDS", Scheme::kAsciiWords)
        .value("UNICODE_WORDS", Scheme::kUnicodeWords);
    nb::class_<Tokenizer>(module, "Tokenizer")
        .def("__init__", &construct, nb::keep_alive<1, 5>())
        .def("split", &split);
    module.def("porter_stem", &stem);
    module.def("rewrite_words", &rewrite_words);
}

}  // namespace textgauge
