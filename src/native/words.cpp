#include "words.hpp"

#include <stdexcept>

namespace textgauge {
namespace {

uint32_t hash_of(std::string_view word) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(word.data());
    uint64_t hash = word.size();
    size_t i = 0;
    for (; i + 8 <= word.size(); i += 8) hash = mix(hash) ^ load_word(bytes + i);
    uint64_t tail = 0;
    for (; i < word.size(); ++i) tail = tail << 8 | bytes[i];
    return static_cast<uint32_t>(mix(mix(hash) ^ tail) >> 32);
}

}  // namespace

size_t Vocabulary::slot_of(std::string_view word, uint32_t hash) const {
    const size_t mask = slots_.size() - 1;
    size_t slot = hash & mask;
    while (slots_[slot].id != kAbsent &&
           (slots_[slot].hash != hash || (*this)[slots_[slot].id] != word))
        slot = (slot + 1) & mask;
    return slot;
}

uint32_t Vocabulary::find(std::string_view word) const {
    return slots_[slot_of(word, hash_of(word))].id;
}

uint32_t Vocabulary::add(std::string_view word) {
    const uint32_t hash = hash_of(word);
    Slot& slot = slots_[slot_of(word, hash)];
    if (slot.id != kAbsent) return slot.id;
    if (size() >= INT32_MAX) throw std::length_error("too many distinct words");
    const auto id = static_cast<uint32_t>(size());
    bytes_.append(word);
    starts_.push_back(bytes_.size());
    slot = {hash, id};
    if (3 * size() > slots_.size()) {
        std::vector<Slot> old(2 * slots_.size());
        old.swap(slots_);
        for (const Slot moved : old)
            if (moved.id != kAbsent) slots_[slot_of((*this)[moved.id], moved.hash)] = moved;
    }
    return id;
}

void Words::replace(const Words& replacements) {
    if (replacements.size() != vocabulary_.size())
        throw std::invalid_argument("expected a replacement for each word");
    Words result;
    result.vocabulary_ = replacements.vocabulary_;
    result.ids_.reserve(ids_.size() + ids_.size() / 4);
    for (size_t text = 0; text < size(); ++text) {
        for (const uint32_t word : (*this)[text])
            for (const uint32_t id : replacements[word]) result.ids_.push_back(id);
        result.end_text();
    }
    *this = std::move(result);
}

}  // namespace textgauge
