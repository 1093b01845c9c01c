// A view of a Python string's own storage, readable without the GIL.
//
// Nothing is encoded on the way in, so lone surrogates and NULs are ordinary characters.
#pragma once

#include <Python.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace textgauge {

struct Text {
    const void* data;
    size_t size;
    uint8_t width;  // bytes a character: 1, 2 or 4
    bool ascii;

    // The caller has checked that `string` is a str, and keeps it alive.
    static Text of(PyObject* string) {
        return {PyUnicode_DATA(string), static_cast<size_t>(PyUnicode_GET_LENGTH(string)),
                static_cast<uint8_t>(PyUnicode_KIND(string)), PyUnicode_IS_ASCII(string) != 0};
    }

    // Calls `visitor` with a pointer of the right width.
    template <class Visitor>
    auto visit(Visitor visitor) const {
        if (width == 1) return visitor(static_cast<const uint8_t*>(data));
        if (width == 2) return visitor(static_cast<const uint16_t*>(data));
        return visitor(static_cast<const uint32_t*>(data));
    }

    // For a test that seldom holds: there is no early exit, so that the loop is vectorised.
    template <class Test>
    bool any(Test test) const {
        return visit([&](const auto* start) {
            std::decay_t<decltype(*start)> found = 0;
            for (size_t i = 0; i < size; ++i) found |= test(start[i]);
            return found != 0;
        });
    }
};

// What str.split() splits at.
constexpr bool is_space(uint32_t c) {
    if (c < 0x80) return (c >= 0x09 && c <= 0x0D) || (c >= 0x1C && c <= 0x20);
    return c == 0x85 || c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 ||
           c == 0x2029 || c == 0x202F || c == 0x205F || c == 0x3000;
}

constexpr uint32_t kCapitalSigma = 0x3A3;
constexpr uint32_t kDottedCapitalI = 0x130;

constexpr uint32_t lower_ascii(uint32_t c) { return c | uint32_t{c - 'A' < 26} << 5; }

// str.lower(), but for the capital sigma, whose lower case depends on its neighbours: `Batch`
// leaves a text that holds one to Python. Writes at most 2 * size characters; returns the end.
template <class Char>
uint32_t* lower(const Char* text, size_t size, uint32_t* out) {
    for (size_t i = 0; i < size; ++i) {
        const uint32_t c = text[i];
        if (c < 0x80) {
            *out++ = lower_ascii(c);
            continue;
        }
        *out++ = Py_UNICODE_TOLOWER(c);
        if (c == kDottedCapitalI) *out++ = 0x307;
    }
    return out;
}

}  // namespace textgauge
