#include "rewriter.hpp"

#include <algorithm>

namespace textgauge {
namespace {

constexpr bool is_ascii_letter(uint32_t c) { return (c | 0x20) - 'a' < 26; }
constexpr uint32_t bit_of_letter(uint32_t c) { return uint32_t{1} << (c & 31); }

nb::object owned(PyObject* object) {
    if (!object) throw nb::python_error();
    return nb::steal(object);
}

}  // namespace

WordRewriter::WordRewriter(const nb::tuple& exceptions, nb::handle rule) : rule_(rule) {
    for (const nb::handle word : exceptions) {
        exceptions_.emplace_back(nb::str(word).c_str());
        initials_ |= bit_of_letter(static_cast<uint8_t>(exceptions_.back()[0]));
    }
}

template <class Char>
bool WordRewriter::is_exception(const Char* word, size_t size) const {
    if (!(initials_ & bit_of_letter(word[0]))) return false;
    const auto same = [](Char a, char b) { return lower_ascii(a) == static_cast<uint8_t>(b); };
    return std::any_of(exceptions_.begin(), exceptions_.end(), [&](const std::string& exception) {
        return std::equal(word, word + size, exception.begin(), exception.end(), same);
    });
}

template <class Char>
bool WordRewriter::fill(nb::handle string, const Char* text, size_t size) {
    out_.clear();
    size_t copied = 0;
    for (size_t start = 0, end = 0; start < size; start = ++end) {
        while (end < size && is_ascii_letter(text[end])) ++end;
        const bool plain = end == size || is_space(text[end]);
        if (plain && (end == start || !is_exception(text + start, end - start))) continue;
        while (end < size && !is_space(text[end])) ++end;
        const nb::object replacement = rule_(owned(PyUnicode_Substring(
            string.ptr(), static_cast<Py_ssize_t>(start), static_cast<Py_ssize_t>(end))));
        if (replacement.is_none()) return false;
        out_.insert(out_.end(), text + copied, text + start);
        const Text added = text_of(replacement);
        added.visit([&](const auto* first) { out_.insert(out_.end(), first, first + added.size); });
        copied = end;
    }
    out_.insert(out_.end(), text + copied, text + size);
    return true;
}

nb::object WordRewriter::rewrite(nb::handle string) {
    const Text text = text_of(string);
    if (!text.visit([&](const auto* first) { return fill(string, first, text.size); }))
        return nb::none();
    return owned(PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, out_.data(),
                                           static_cast<Py_ssize_t>(out_.size())));
}

}  // namespace textgauge
