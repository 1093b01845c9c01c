// Word-sized bit tricks and scratch space, shared by the bit-parallel loops.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#ifdef _MSC_VER
#include <intrin.h>
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The tokeniser reads eight bytes at a time and needs a little-endian processor."
#endif

namespace textgauge {

// The index of the lowest set bit of a word that is not zero.
inline unsigned lowest_bit(uint64_t word) {
#ifdef _MSC_VER
    unsigned long index;
    _BitScanForward64(&index, word);
    return index;
#else
    return static_cast<unsigned>(__builtin_ctzll(word));
#endif
}

inline unsigned count_bits(uint64_t word) {
    word -= (word >> 1) & 0x5555555555555555;
    word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333);
    return static_cast<unsigned>(
        (((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101) >> 56);
}

// The same value in each of eight bytes.
constexpr uint64_t in_each_byte(uint8_t value) { return value * uint64_t{0x0101010101010101}; }

inline uint64_t load_word(const uint8_t* bytes) {
    uint64_t word;
    std::memcpy(&word, bytes, 8);
    return word;
}

// Asks for memory that will soon be read. It need not be valid.
inline void prefetch([[maybe_unused]] const void* start, [[maybe_unused]] size_t bytes) {
#ifdef __GNUC__
    for (size_t offset = 0; offset < bytes; offset += 64)
        __builtin_prefetch(
            reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(start) + offset));
#endif
}

// Spreads a key's entropy into its high bits, which index the hash tables.
inline uint64_t mix(uint64_t key) { return (key ^ (key >> 29)) * 0x9E3779B97F4A7C15; }

// Makes `scratch` hold at least `size` items, keeping those it has. It never shrinks, so a thread
// stops allocating once it has met its longest text.
template <class T>
T* room(std::vector<T>& scratch, size_t size) {
#ifdef TEXTGAUGE_EXACT_SCRATCH  // no slack in which an overrun could hide from the sanitizers
    if (scratch.size() < size || scratch.empty()) {
        scratch.resize(size == 0 ? 1 : size);
        scratch.shrink_to_fit();
    }
#else
    if (scratch.size() <= size) scratch.resize(size + size / 2 + 1);
#endif
    return scratch.data();
}

}  // namespace textgauge
