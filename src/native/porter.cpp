#include "porter.hpp"

#include <string_view>

namespace textgauge {
namespace {

using Word = std::string_view;

struct Rule {
    Word from, to;
};

constexpr Rule kIrregular[] = {
    {"sky", "sky"},        {"skies", "sky"},       {"dying", "die"},        {"lying", "lie"},
    {"tying", "tie"},      {"news", "news"},       {"innings", "inning"},   {"inning", "inning"},
    {"outings", "outing"}, {"outing", "outing"},   {"cannings", "canning"}, {"canning", "canning"},
    {"howe", "howe"},      {"proceed", "proceed"}, {"exceed", "exceed"},    {"succeed", "succeed"}};
constexpr Rule kPlurals[] = {{"sses", "ss"}, {"ies", "i"}, {"ss", "ss"}, {"s", ""}};
constexpr Rule kDoubleSuffixes[] = {
    {"ational", "ate"}, {"tional", "tion"}, {"enci", "ence"},   {"anci", "ance"},
    {"izer", "ize"},    {"bli", "ble"},     {"entli", "ent"},   {"eli", "e"},
    {"ousli", "ous"},   {"ization", "ize"}, {"ation", "ate"},   {"ator", "ate"},
    {"alism", "al"},    {"iveness", "ive"}, {"fulness", "ful"}, {"ousness", "ous"},
    {"aliti", "al"},    {"iviti", "ive"},   {"biliti", "ble"},  {"fulli", "ful"}};
constexpr Rule kDerivations[] = {{"icate", "ic"}, {"ative", ""}, {"alize", "al"}, {"iciti", "ic"},
                                 {"ical", "ic"},  {"ful", ""},   {"ness", ""}};
constexpr Rule kEndings[] = {{"al", ""},   {"ance", ""}, {"ence", ""}, {"er", ""},    {"ic", ""},
                             {"able", ""}, {"ible", ""}, {"ant", ""},  {"ement", ""}, {"ment", ""},
                             {"ent", ""},  {"ou", ""},   {"ism", ""},  {"ate", ""},   {"iti", ""},
                             {"ous", ""},  {"ive", ""},  {"ize", ""}};

bool continues_letter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

bool ends_with(Word word, Word suffix) {
    return word.size() >= suffix.size() && word.back() == suffix.back() &&
           word.substr(word.size() - suffix.size()) == suffix;
}

Word without(Word word, size_t bytes) { return word.substr(0, word.size() - bytes); }

Word last_letter(Word word) {
    size_t start = word.size();
    while (start > 0 && continues_letter(word[--start])) {
    }
    return word.substr(start);
}

// A word as Porter sees it: a sequence of consonants and vowels.
struct Shape {
    size_t letters = 0;
    size_t measure = 0;  // how many times a consonant follows a vowel
    bool has_vowel = false;
    unsigned vowels = 0;  // bit k: the k-th letter from the end is a vowel

    explicit Shape(Word word) {
        for (const char c : word) {
            if (continues_letter(c)) continue;
            const bool after_vowel = vowels & 1;
            const bool vowel = c == 'a' || c == 'e' || c == 'i' || c == 'o' || c == 'u' ||
                               (c == 'y' && letters > 0 && !after_vowel);
            measure += after_vowel && !vowel;
            has_vowel |= vowel;
            vowels = vowels << 1 | vowel;
            ++letters;
        }
    }

    bool ends_in_consonant() const { return !(vowels & 1); }
};

bool ends_in_short_syllable(Word word) {
    const Shape shape(word);
    if (shape.letters == 2) return shape.vowels == 0b10;
    return shape.letters > 2 && (shape.vowels & 0b111) == 0b010 && word.back() != 'w' &&
           word.back() != 'x' && word.back() != 'y';
}

// Takes the first rule whose suffix fits, and applies it if the stem has the least measure.
template <size_t N>
void rewrite(std::string& word, const Rule (&rules)[N], size_t least_measure) {
    for (const Rule& rule : rules) {
        if (!ends_with(word, rule.from)) continue;
        const Word stem = without(word, rule.from.size());
        if (Shape(stem).measure >= least_measure) word.replace(stem.size(), Word::npos, rule.to);
        return;
    }
}

void strip_plural(std::string& word) {
    if (ends_with(word, "ies") && Shape(word).letters == 4) return word.pop_back();
    rewrite(word, kPlurals, 0);
}

void strip_participle(std::string& word) {
    if (ends_with(word, "ied"))
        return word.resize(word.size() - (Shape(word).letters == 4 ? 1 : 2));
    if (ends_with(word, "eed")) {
        if (Shape(without(word, 3)).measure > 0) word.pop_back();
        return;
    }
    const size_t suffix = ends_with(word, "ed") ? 2 : ends_with(word, "ing") ? 3 : 0;
    if (suffix == 0) return;
    const Shape shape(without(word, suffix));
    if (!shape.has_vowel) return;
    word.resize(word.size() - suffix);

    const Word last = last_letter(word);
    if (ends_with(word, "at") || ends_with(word, "bl") || ends_with(word, "iz")) {
        word += 'e';
    } else if (shape.ends_in_consonant() && ends_with(without(word, last.size()), last)) {
        if (last != "l" && last != "s" && last != "z") word.resize(word.size() - last.size());
    } else if (shape.measure == 1 && ends_in_short_syllable(word)) {
        word += 'e';
    }
}

void turn_final_y(std::string& word) {
    if (!ends_with(word, "y")) return;
    const Shape stem(without(word, 1));
    if (stem.letters > 1 && stem.ends_in_consonant()) word.back() = 'i';
}

void shorten_double_suffix(std::string& word) {
    if (ends_with(word, "alli") && Shape(without(word, 4)).measure > 0)
        word.resize(word.size() - 2);
    if (!ends_with(word, "logi")) return rewrite(word, kDoubleSuffixes, 1);
    if (Shape(without(word, 3)).measure > 0) word.pop_back();
}

void strip_ending(std::string& word) {
    if (!ends_with(word, "sion") && !ends_with(word, "tion")) return rewrite(word, kEndings, 2);
    if (Shape(without(word, 3)).measure > 1) word.resize(word.size() - 3);
}

void tidy(std::string& word) {
    if (ends_with(word, "e")) {
        const Word stem = without(word, 1);
        const size_t measure = Shape(stem).measure;
        if (measure > 1 || (measure == 1 && !ends_in_short_syllable(stem))) word.pop_back();
    }
    if (ends_with(word, "ll") && Shape(without(word, 1)).measure > 1) word.pop_back();
}

}  // namespace

void porter_stem(std::string& word) {
    for (const Rule& rule : kIrregular) {
        if (word == rule.from) {
            word = rule.to;
            return;
        }
    }
    if (Shape(word).letters <= 2) return;
    strip_plural(word);
    strip_participle(word);
    turn_final_y(word);
    shorten_double_suffix(word);
    rewrite(word, kDerivations, 1);
    strip_ending(word);
    tidy(word);
}

}  // namespace textgauge
