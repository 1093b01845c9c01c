// What the files that talk to Python share. Each registers its functions in one `bind_` call.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <string_view>

#include "text.hpp"

namespace textgauge {

namespace nb = nanobind;

void bind_inspection(nb::module_& module);
void bind_tokenizer(nb::module_& module);
void bind_batch(nb::module_& module);
void bind_overlap(nb::module_& module);
void bind_weighted(nb::module_& module);
void bind_meteor(nb::module_& module);
void bind_meteor15(nb::module_& module);

// Positions within a text are 32-bit. The corpus refuses texts far below this.
constexpr size_t kLongestText = size_t{1} << 26;

// This and the next may be called with or without the GIL.
inline Text text_of(nb::handle string) {
    if (!PyUnicode_Check(string.ptr())) throw nb::type_error("expected a string");
#if PY_VERSION_HEX < 0x030C0000
    if (!PyUnicode_IS_READY(string.ptr())) {
        const nb::gil_scoped_acquire held;
        if (PyUnicode_READY(string.ptr()) != 0) throw nb::python_error();
    }
#endif
    return Text::of(string.ptr());
}

// A text that a tokeniser can take. Python lower-cases it if it must, and `owner` keeps the copy.
inline Text text_to_tokenize(nb::handle string, bool lowercase, nb::list& owner) {
    const Text text = text_of(string);
    if (text.size > kLongestText) throw nb::value_error("text too long");
    if (!lowercase || text.width == 1 || !text.any([](auto c) { return c == kCapitalSigma; }))
        return text;
    const nb::gil_scoped_acquire held;
    const nb::object lowered =
        nb::handle(reinterpret_cast<PyObject*>(&PyUnicode_Type)).attr("lower")(string);
    owner.append(lowered);
    return text_of(lowered);
}

// This and its inverse let lone surrogates through.
inline nb::bytes utf8_of(nb::handle string) {
    PyObject* bytes = PyUnicode_AsEncodedString(string.ptr(), "utf-8", "surrogatepass");
    if (!bytes) throw nb::python_error();
    return nb::steal<nb::bytes>(bytes);
}

inline nb::str string_of(std::string_view utf8) {
    PyObject* string =
        PyUnicode_DecodeUTF8(utf8.data(), static_cast<Py_ssize_t>(utf8.size()), "surrogatepass");
    if (!string) throw nb::python_error();
    return nb::steal<nb::str>(string);
}

// A one-dimensional array that Python gives.
template <class T>
using Given = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
using Array = nb::ndarray<nb::numpy, T, nb::c_contig>;

// An array that NumPy will own, not yet filled.
template <class T>
Array<T> new_array(std::initializer_list<size_t> shape) {
    size_t size = 1;
    for (const size_t extent : shape) size *= extent;
    std::unique_ptr<T[]> data(new T[size]);
    const nb::capsule owner(data.get(),
                            [](void* held) noexcept { delete[] static_cast<T*>(held); });
    return Array<T>(data.release(), shape, owner);
}

}  // namespace textgauge
