// The first look at a user's lists. In Python it would take a third as long as BLEU itself, on one
// thread.
#include <algorithm>
#include <vector>

#include "bindings.hpp"
#include "bits.hpp"

namespace textgauge {
namespace {

enum Trait : uint8_t {
    kNotText = 1,
    kBlank = 2,
    kTooLong = 4,
    kBeyondLatin = 8,
    kNotAscii = 16,
    kMayDecompose = 32
};

template <class Char>
constexpr bool outside(Char c, uint16_t low, uint16_t high) {
    return static_cast<Char>(c - low) > static_cast<Char>(high - low);
}

// Beyond Latin letters and the common punctuation.
constexpr auto beyond_latin = [](auto c) { return (c >= 0x300) & outside(c, 0x2002, 0x20BF); };

// Those, and the plain letters of other much-used scripts, are in normal form C wherever they
// stand.
constexpr auto may_decompose = [](auto c) {
    return beyond_latin(c) & outside(c, 0x388, 0x482) & outside(c, 0x621, 0x64A) &
           outside(c, 0x3000, 0x3029) & outside(c, 0x3030, 0x3098) & outside(c, 0x309B, 0x9FFF) &
           outside(c, 0xAC00, 0xD7A3) & outside(c, 0xFF00, 0xFFEF);
};

// The items of a list or a tuple. Nothing here runs Python code while it holds them.
struct Items {
    PyObject** items;
    size_t size;

    static bool fits(PyObject* object) { return PyList_Check(object) || PyTuple_Check(object); }
    explicit Items(PyObject* sequence)
        : items(PySequence_Fast_ITEMS(sequence)),
          size(static_cast<size_t>(PySequence_Fast_GET_SIZE(sequence))) {}

    // The items lie all over the heap, so a walk over them waits on memory unless it looks ahead.
    PyObject* operator[](size_t i) const {
        if (i + 16 < size) prefetch(items[i + 16], 128);
        return items[i];
    }
};

nb::tuple survey(const nb::tuple& column, size_t longest) {
    const Items texts(column.ptr());
    size_t characters = 0;
    Array<uint8_t> result = new_array<uint8_t>({texts.size});
    for (size_t i = 0; i < texts.size; ++i) {
        uint8_t& traits = result.data()[i] = 0;
        if (!PyUnicode_Check(texts[i])) {
            traits = kNotText;
            continue;
        }
        const Text text = text_of(texts.items[i]);
        characters += text.size;
        if (text.size > longest) traits |= kTooLong;
        if (!text.ascii) traits |= kNotAscii;
        if (text.width > 1 && text.any(beyond_latin))
            traits |= kBeyondLatin | (text.any(may_decompose) ? kMayDecompose : 0);
        if (text.visit(
                [&](const auto* start) { return std::all_of(start, start + text.size, is_space); }))
            traits |= kBlank;
    }
    return nb::make_tuple(result, characters);
}

nb::object flatten(nb::handle column) {
    if (!Items::fits(column.ptr())) return nb::none();
    const Items groups(column.ptr());
    std::vector<int64_t> offsets(groups.size + 1);
    std::vector<nb::object> found;
    found.reserve(groups.size);
    for (size_t i = 0; i < groups.size; ++i) {
        PyObject* const group = groups[i];
        if (Items::fits(group)) {
            const Items texts(group);
            for (size_t k = 0; k < texts.size; ++k) found.push_back(nb::borrow(texts.items[k]));
        } else if (PyUnicode_Check(group)) {
            found.push_back(nb::borrow(group));
        } else {
            return nb::none();
        }
        offsets[i + 1] = static_cast<int64_t>(found.size());
    }
    const nb::object flat = nb::steal(PyTuple_New(static_cast<Py_ssize_t>(found.size())));
    if (!flat) throw nb::python_error();
    for (size_t k = 0; k < found.size(); ++k)
        PyTuple_SET_ITEM(flat.ptr(), static_cast<Py_ssize_t>(k), found[k].release().ptr());
    Array<int64_t> array = new_array<int64_t>({offsets.size()});
    std::copy(offsets.begin(), offsets.end(), array.data());
    return nb::make_tuple(flat, array);
}

}  // namespace

void bind_inspection(nb::module_& module) {
    module.def("survey", &survey);
    module.def("flatten", &flatten);
}

}  // namespace textgauge
