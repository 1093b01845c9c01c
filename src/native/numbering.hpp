// Gives equal keys equal numbers, counting from zero. Whole keys are compared, so it is exact.
#pragma once

#include <algorithm>

#include "bits.hpp"

namespace textgauge {

// A handle on the tables of a `Numbering::Storage`. As a local variable it lives in registers.
class Numbering {
public:
    struct Key {
        uint64_t low, high = 0;
    };
    struct Storage {
        std::vector<uint32_t> slots;  // a key's number plus one; zero is free
        std::vector<Key> keys;        // indexed by the values in `slots`
    };

    // Starts empty, with room for `capacity` distinct keys.
    Numbering(Storage& storage, size_t capacity) {
        // Small tables are kept sparse: clearing them costs less than a mispredicted probe.
        const size_t wanted = capacity * (capacity < 512 ? 16 : 2);
        unsigned bits = 4;
        while ((size_t{1} << bits) < wanted) ++bits;
        shift_ = 64 - bits;
        mask_ = (size_t{1} << bits) - 1;
        slots_ = room(storage.slots, mask_ + 1);
        keys_ = room(storage.keys, capacity + 2);
        std::fill_n(slots_, mask_ + 1, 0);
    }

    // For keys that stand for something longer: `same(number)` confirms a match. Whether a key is
    // new is a coin toss to the processor, so the only branch is on a collision.
    template <class Same>
    uint32_t number(Key key, Same same) {
        size_t slot = static_cast<size_t>(mix(key.low + key.high * 0xD6E8FEB86659FD93) >> shift_);
        keys_[0] = keys_[size_ + 1] = key;  // a free slot then compares equal
        uint32_t entry = slots_[slot];
        while (((keys_[entry].low ^ key.low) | (keys_[entry].high ^ key.high)) != 0 ||
               (entry != 0 && !same(entry - 1))) {
            slot = (slot + 1) & mask_;
            entry = slots_[slot];
        }
        const uint32_t is_new = entry == 0;
        size_ += is_new;
        slots_[slot] = entry |= size_ & (0 - is_new);
        return entry - 1;
    }

    uint32_t number(Key key) {
        return number(key, [](uint32_t) { return true; });
    }

    uint32_t size() const { return size_; }

private:
    uint32_t* slots_;
    Key* keys_;
    size_t mask_;
    unsigned shift_;
    uint32_t size_ = 0;
};

}  // namespace textgauge
