#include "tokenizer.hpp"

#include <algorithm>

#include "bits.hpp"
#include "porter.hpp"

namespace textgauge {
namespace {

// A character's role. The low three bits decide the tokens; the others mark characters whose
// role depends on their neighbours.
enum Role : uint8_t {
    kGap = 0,
    kInside = 1,  // part of a token
    kOpens = 2,   // a token starts here
    kCloses = 4,  // a token ends here
    kAlone = kInside | kOpens | kCloses,
    kDigit = 8,
    kStop = 16,    // alone, unless it stands inside a number
    kEdge = 32,    // chrF++: split off at the edge of a word
    kMarkup = 32,  // 13a: may begin something that it removes
    kCombining = 64,
    kUnspaced = 128,
};

bool among(uint32_t c, std::string_view characters) {
    return characters.find(static_cast<char>(c)) != std::string_view::npos;
}

// sacreBLEU's ranges as they behave. It means two of them to lie above U+FFFF but spells them with
// four-digit escapes, which selects U+2001 to U+2A6D instead; published scores depend on that.
bool is_chinese(uint32_t c) {
    constexpr uint32_t ranges[][2] = {
        {0x4E00, 0x9FBB}, {0x2001, 0x2A6D}, {0x2E80, 0x2FDF}, {0x2FF0, 0x303F}, {0x3100, 0x312F},
        {0x31A0, 0x31EF}, {0x3200, 0x4DB5}, {0xF900, 0xFA2D}, {0xFA30, 0xFA6A}, {0xFA70, 0xFAD9},
        {0xFE10, 0xFE1F}, {0xFE30, 0xFE4F}, {0xFF00, 0xFFEF}};
    for (const auto& range : ranges)
        if (c >= range[0] && c <= range[1]) return true;
    return false;
}

uint8_t international_role(uint8_t category) {
    if (category == kDecimalDigit || category == kOtherNumber || category == kUnspacedNumber)
        return kInside | kDigit;
    if (category == kPunctuation) return kAlone | kStop;
    return category == kSymbol ? kAlone : kInside;
}

uint8_t ascii_role(const Tokenizer& tokenizer, uint32_t c) {
    if (tokenizer.scheme == Scheme::kCharactersAndSpaces) return kAlone;
    if (tokenizer.scheme == Scheme::k13a && among(c, "<&\n"))
        return c == '\n' ? kMarkup : kAlone | kMarkup;
    if (is_space(c)) return kGap;
    const bool digit = c >= '0' && c <= '9';
    const bool letter = lower_ascii(c) >= 'a' && lower_ascii(c) <= 'z';
    const bool punctuation = c > ' ' && c < 0x7F && !digit && !letter;
    switch (tokenizer.scheme) {
        case Scheme::k13a:
        case Scheme::kChinese:
            if (digit) return kInside | kDigit;
            if (among(c, ".,")) return kAlone | kStop;
            return punctuation && !among(c, "'-") ? kAlone : kInside;
        case Scheme::kInternational: return international_role(tokenizer.categories[c]);
        case Scheme::kCharacters: return kAlone;
        case Scheme::kChrfWords: return punctuation ? kInside | kEdge : kInside;
        case Scheme::kAsciiWords:
        case Scheme::kUnicodeWords: return digit || letter ? kInside : kGap;
        default: return kInside;
    }
}

// str.replace, in place, for a replacement that is no longer than what it replaces.
template <class Char>
size_t replace(Char* text, size_t size, std::string_view from, std::string_view to) {
    const auto same = [](char a, Char b) { return static_cast<Char>(a) == b; };
    size_t written = 0;
    for (size_t i = 0; i < size;) {
        if (size - i >= from.size() && std::equal(from.begin(), from.end(), text + i, same)) {
            for (const char c : to) text[written++] = static_cast<Char>(c);
            i += from.size();
        } else {
            text[written++] = text[i++];
        }
    }
    return written;
}

// What mteval-v13a does to a line before it splits it.
template <class Char>
size_t undo_markup(Char* text, size_t size) {
    size = replace(text, size, "<skipped>", "");
    size = replace(text, size, "-\n", "");
    size = replace(text, size, "&quot;", "\"");
    size = replace(text, size, "&amp;", "&");
    size = replace(text, size, "&lt;", "<");
    return replace(text, size, "&gt;", ">");
}

// The first place from `from` on that has the role; `size` if none has. Eight gaps follow the
// roles.
size_t next_with(Role role, const uint8_t* roles, size_t from, size_t size) {
    for (; from < size; from += 8)
        if (const uint64_t found = load_word(roles + from) & in_each_byte(role))
            return from + lowest_bit(found) / 8;
    return size;
}

// mteval pads a stop that follows a non-digit, then one that precedes a non-digit. Matches of the
// first pattern cannot overlap, so in a run of stops it pads every second one; if it passes over
// the last and a digit follows, that stop stays attached. `bare` says that the line was not padded
// with spaces first, which makes its two ends behave as digits.
void keep_stops_in_numbers(uint8_t* roles, size_t size, bool bare) {
    for (size_t start = next_with(kStop, roles, 0, size); start < size;
         start = next_with(kStop, roles, start, size)) {
        size_t end = start + 1;
        while (end < size && (roles[end] & kStop)) ++end;
        const bool digit_before = start > 0 ? (roles[start - 1] & kDigit) != 0 : bare;
        const bool digit_after = end < size ? (roles[end] & kDigit) != 0 : bare;
        if (digit_after && digit_before == ((end - start) % 2 == 1)) roles[end - 1] = kInside;
        start = end;
    }
}

template <class Char>
void split_dashes_after_digits(const Char* text, uint8_t* roles, size_t size) {
    for (size_t i = 0; (i = next_with(kDigit, roles, i, size) + 1) < size;)
        if (text[i] == '-') roles[i] = kAlone;
}

void split_word_edges(uint8_t* roles, size_t size) {
    for (size_t start = 0; start < size; ++start) {
        if (roles[start] == kGap) continue;
        size_t end = start + 1;
        while (end < size && roles[end] != kGap) ++end;
        if (roles[end - 1] & kEdge) {
            roles[end - 1] = kAlone;
        } else if (roles[start] & kEdge) {
            roles[start] = kAlone;
        }
        start = end;
    }
}

// A combining mark joins the token before it, or is dropped if there is none.
void attach_marks(uint8_t* roles, size_t size) {
    for (size_t i = 0; i < size; ++i) {
        if (!(roles[i] & kCombining)) continue;
        if (i == 0 || !(roles[i - 1] & kInside)) {
            roles[i] = kGap;
        } else if (roles[i - 1] & kUnspaced) {
            roles[i - 1] &= static_cast<uint8_t>(~kCloses);
            roles[i] = kInside | kCloses | kUnspaced;
        }
    }
}

// One bit from each of eight bytes.
uint64_t gather(uint64_t bytes, unsigned bit) {
    return (((bytes >> bit) & in_each_byte(1)) * 0x0102040810204080) >> 56;
}

uint8_t* write_utf8(uint32_t c, uint8_t* out) {
    if (c < 0x80) {
        *out++ = static_cast<uint8_t>(c);
        return out;
    }
    const int more = c < 0x800 ? 1 : c < 0x10000 ? 2 : 3;
    *out++ = static_cast<uint8_t>((0xFF80 >> more) | (c >> 6 * more));
    for (int k = more - 1; k >= 0; --k) *out++ = static_cast<uint8_t>(0x80 | ((c >> 6 * k) & 0x3F));
    return out;
}

}  // namespace

TokenWriter::TokenWriter(const Tokenizer& tokenizer) : tokenizer_(tokenizer) {
    for (uint32_t c = 0; c < 128; ++c) ascii_roles_[c] = ascii_role(tokenizer, c);
}

uint8_t TokenWriter::role_outside_ascii(uint32_t c) const {
    if (tokenizer_.scheme == Scheme::kCharactersAndSpaces) return kAlone;
    if (is_space(c)) return kGap;
    switch (tokenizer_.scheme) {
        case Scheme::kChinese: return is_chinese(c) ? kAlone : kInside;
        case Scheme::kInternational: return international_role(tokenizer_.categories[c]);
        case Scheme::kCharacters: return kAlone;
        case Scheme::kAsciiWords: return kGap;
        case Scheme::kUnicodeWords:
            switch (tokenizer_.categories[c]) {
                case kLetter:
                case kDecimalDigit: return kInside;
                case kUnspacedLetter:
                case kUnspacedNumber: return kAlone | kUnspaced;
                case kMark: return kInside | kCombining;
                default: return kGap;
            }
        default: return kInside;
    }
}

// Returns the union of the roles.
template <class Char>
uint8_t TokenWriter::assign_roles(const Char* text, size_t size) {
    uint8_t* const roles = room(roles_, size + 16);
    const uint8_t* const table = ascii_roles_.data();
    if constexpr (sizeof(Char) == 1) {  // in bytes_, so it can be read past its end
        for (size_t i = 0; i < size; i += 8) {
            const uint64_t eight = load_word(text + i) & in_each_byte(0x7F);
            for (size_t k = 0; k < 8; ++k)
                roles[i + k] = table[static_cast<uint8_t>(eight >> 8 * k)];
        }
    } else {
        for (size_t i = 0; i < size; ++i)
            roles[i] = text[i] < 0x80 ? table[text[i]] : role_outside_ascii(text[i]);
    }
    std::fill_n(roles + size, 8, uint8_t{kGap});
    uint64_t seen = 0;
    for (size_t i = 0; i < size; i += 8) seen |= load_word(roles + i);
    for (const int shift : {32, 16, 8}) seen |= seen >> shift;
    return static_cast<uint8_t>(seen);
}

// Fills starts_ and ends_ from roles_, 64 characters at a time, without a branch per character.
size_t TokenWriter::find_tokens(size_t size) {
    uint32_t* starts = room(starts_, size);
    uint32_t* ends = room(ends_, size);
    uint64_t carried_inside = 0, carried_closes = 0;
    for (size_t base = 0; base <= size; base += 64) {
        uint64_t inside = 0, opens = 0, closes = 0;
        for (size_t k = 0; k < 64 && base + k < size; k += 8) {
            const uint64_t eight = load_word(&roles_[base + k]);
            inside |= gather(eight, 0) << k;
            opens |= gather(eight, 1) << k;
            closes |= gather(eight, 2) << k;
        }
        const uint64_t after_inside = inside << 1 | carried_inside;
        const uint64_t joined = inside & after_inside & ~opens & ~(closes << 1 | carried_closes);
        carried_inside = inside >> 63;
        carried_closes = closes >> 63;
        for (uint64_t bits = inside & ~joined; bits; bits &= bits - 1)
            *starts++ = static_cast<uint32_t>(base + lowest_bit(bits));
        for (uint64_t bits = after_inside & ~joined; bits; bits &= bits - 1)
            *ends++ = static_cast<uint32_t>(base + lowest_bit(bits));
    }
    return static_cast<size_t>(starts - starts_.data());
}

// Returns the number of tokens, whose places in `text` (which may be rewritten) are in starts_ and
// ends_.
template <class Char>
size_t TokenWriter::split(Char* text, size_t size) {
    const Scheme scheme = tokenizer_.scheme;
    if (scheme != Scheme::kCharactersAndSpaces)
        while (size > 0 && is_space(text[size - 1])) --size;
    size_t first = 0;
    if (scheme == Scheme::kChinese)
        while (first < size && is_space(text[first])) ++first;

    uint8_t seen = assign_roles(text, size);
    if (scheme == Scheme::k13a && (seen & kMarkup)) {
        size = undo_markup(text, size);
        seen = assign_roles(text, size);
    }
    uint8_t* const roles = roles_.data();
    if (seen & kDigit) {
        keep_stops_in_numbers(roles + first, size - first, scheme != Scheme::k13a);
        if (scheme != Scheme::kInternational) split_dashes_after_digits(text, roles, size);
    }
    if (scheme == Scheme::kChrfWords && (seen & kEdge)) split_word_edges(roles, size);
    if (seen & kCombining) attach_marks(roles, size);
    return find_tokens(size);
}

void TokenWriter::append_ascii(const uint8_t* text, size_t size) {
    uint8_t* copy = room(bytes_, used_ + size + 16) + used_;
    std::copy_n(text, size, copy);
    for (size_t i = 0; tokenizer_.lowercase && i < size; i += 8) {
        uint64_t eight = load_word(copy + i);
        const uint64_t capitals =
            (eight + in_each_byte(0x80 - 'A')) & ~(eight + in_each_byte(0x7F - 'Z'));
        eight |= (capitals & in_each_byte(0x80)) >> 2;
        std::memcpy(copy + i, &eight, 8);
    }
    const size_t found = split(copy, size);
    Span* spans = room(spans_, count_ + found) + count_;
    for (size_t k = 0; k < found; ++k)
        spans[k] = {used_ + starts_[k], size_t{ends_[k] - starts_[k]}};
    count_ += found;
    used_ += size;
}

void TokenWriter::append_wide(Text text) {
    uint32_t* wide = room(wide_, 2 * text.size);
    const uint32_t* end = text.visit([&](const auto* characters) {
        return tokenizer_.lowercase ? lower(characters, text.size, wide)
                                    : std::copy_n(characters, text.size, wide);
    });
    const size_t size = static_cast<size_t>(end - wide);
    const size_t found = split(wide, size);
    Span* spans = room(spans_, count_ + found) + count_;
    uint8_t* const base = room(bytes_, used_ + 4 * size + 16);
    uint8_t* out = base + used_;
    for (size_t k = 0; k < found; ++k) {
        const uint8_t* start = out;
        for (size_t i = starts_[k], stop = ends_[k]; i < stop; ++i) out = write_utf8(wide[i], out);
        spans[k] = {static_cast<size_t>(start - base), static_cast<size_t>(out - start)};
    }
    count_ += found;
    used_ = static_cast<size_t>(out - base);
}

// A stem is never longer than its word, so it takes the word's place.
void TokenWriter::stem_from(size_t first) {
    for (size_t k = first; k < count_; ++k) {
        const uint8_t* word = bytes(k);
        if (std::count_if(word, word + size(k), [](uint8_t b) { return (b & 0xC0) != 0x80; }) <= 3)
            continue;
        word_ = (*this)[k];
        porter_stem(word_);
        std::copy(word_.begin(), word_.end(), &bytes_[spans_[k].start]);
        spans_[k].size = word_.size();
    }
}

void TokenWriter::append(Text text) {
    const size_t first = count_;
    if (text.ascii) {
        append_ascii(static_cast<const uint8_t*>(text.data), text.size);
    } else {
        append_wide(text);
    }
    if (tokenizer_.stem) stem_from(first);
}

}  // namespace textgauge
