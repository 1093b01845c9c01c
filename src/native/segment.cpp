#include "segment.hpp"

#include <stdexcept>

namespace textgauge {
namespace {

constexpr uint32_t kLatin1 = 256;

constexpr std::array<uint8_t, kLatin1> kVisible = [] {
    std::array<uint8_t, kLatin1> table{};
    for (uint32_t c = 0; c < kLatin1; ++c) table[c] = !is_space(c);
    return table;
}();

template <class Char>
uint32_t* copy_visible(const Char* text, size_t size, uint32_t* out) {
    for (size_t i = 0; i < size; ++i) {
        const uint32_t c = text[i];
        *out = c;
        out += c < kLatin1 ? kVisible[c] : !is_space(c);
    }
    return out;
}

// kKeep[size] selects the first `size` of 16 bytes.
constexpr std::array<Numbering::Key, 16> kKeep = [] {
    std::array<Numbering::Key, 16> table{};
    for (size_t size = 0; size < 16; ++size)
        for (size_t i = 0; i < size; ++i)
            (i < 8 ? table[size].low : table[size].high) |= uint64_t{0xFF} << i % 8 * 8;
    return table;
}();

}  // namespace

Segment SegmentEncoder::encode(const std::vector<Text>& texts) {
    writer_.clear();
    wide_ = false;
    line_start_.assign(1, 0);
    first_line_.assign(1, 0);
    for (const Text& text : texts) {
        text.visit([&](const auto* start) {
            const auto* const end = start + text.size;
            while (true) {
                const auto* stop = by_line_ ? std::find(start, end, uint8_t{'\n'}) : end;
                const Text line{start, static_cast<size_t>(stop - start), text.width, text.ascii};
                const size_t total =
                    tokenizer_.by_character() ? append_characters(line) : append_words(line);
                if (total + line_start_.size() >= INT32_MAX)
                    throw std::length_error("too many tokens in one segment");
                line_start_.push_back(static_cast<uint32_t>(total));
                if (stop == end) break;
                start = stop + 1;
            }
        });
        first_line_.push_back(static_cast<uint32_t>(line_start_.size() - 1));
    }
    const size_t vocabulary = tokenizer_.by_character() ? number_characters() : number_words();
    return {ids_.data(), line_start_.data(), first_line_.data(), texts.size(), vocabulary};
}

size_t SegmentEncoder::append_words(Text line) {
    writer_.append(line);
    return writer_.count();
}

size_t SegmentEncoder::append_characters(Text line) {
    if (tokenizer_.lowercase) {
        uint32_t* lowered = room(lowered_, 2 * line.size);
        const uint32_t* end =
            line.visit([&](const auto* start) { return lower(start, line.size, lowered); });
        line = {lowered, static_cast<size_t>(end - lowered), 4, line.ascii};
    }
    wide_ |= line.width > 1 && !line.ascii;
    uint32_t* out = room(ids_, line_start_.back() + line.size) + line_start_.back();
    const uint32_t* end = line.visit([&](const auto* start) {
        return tokenizer_.scheme == Scheme::kCharacters ? copy_visible(start, line.size, out)
                                                        : std::copy_n(start, line.size, out);
    });
    return static_cast<size_t>(end - ids_.data());
}

// Latin-1 characters are their own numbers.
size_t SegmentEncoder::number_characters() {
    if (!wide_) return kLatin1;
    uint32_t* const begin = ids_.data();
    uint32_t* const end = begin + line_start_.back();
    Numbering numbering(storage_, static_cast<size_t>(std::count_if(
                                      begin, end, [](uint32_t c) { return c >= kLatin1; })));
    for (uint32_t* c = begin; c != end; ++c)
        if (*c >= kLatin1) *c = kLatin1 + numbering.number({*c});
    return kLatin1 + numbering.size();
}

// A short token and its length are its key. A long one is hashed, then compared byte by byte.
size_t SegmentEncoder::number_words() {
    const size_t count = writer_.count();
    uint32_t* ids = room(ids_, count);
    uint32_t* first_use = room(first_use_, count);
    Numbering numbering(storage_, count);
    for (size_t k = 0; k < count; ++k) {
        const uint8_t* bytes = writer_.bytes(k);
        const uint64_t size = writer_.size(k);
        if (size < 16) {
            ids[k] = numbering.number({load_word(bytes) & kKeep[size].low,
                                       (load_word(bytes + 8) & kKeep[size].high) | size << 56});
            continue;
        }
        uint64_t hash = load_word(bytes + size - 8) + size;
        for (size_t i = 0; i + 8 < size; i += 8) hash = mix(hash) ^ load_word(bytes + i);
        first_use[numbering.size()] = static_cast<uint32_t>(k);
        ids[k] = numbering.number({hash, ~uint64_t{0}}, [&](uint32_t id) {
            return writer_[first_use[id]] == writer_[k];
        });
    }
    return numbering.size();
}

const uint32_t* SegmentStore::copy(const uint32_t* values, size_t count) {
    if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < count)
        blocks_.emplace_back().reserve(std::max<size_t>(count, 16384));
    std::vector<uint32_t>& block = blocks_.back();
    block.insert(block.end(), values, values + count);
    return block.data() + block.size() - count;
}

Segment SegmentStore::keep(const Segment& segment) {
    const size_t lines = segment.first_line[segment.texts];
    return {copy(segment.ids, segment.line_start[lines]), copy(segment.line_start, lines + 1),
            copy(segment.first_line, segment.texts + 1), segment.texts, segment.vocabulary};
}

}  // namespace textgauge
