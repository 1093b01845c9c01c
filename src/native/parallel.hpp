// Shares a range of work among threads.
#pragma once

#include <nanobind/nanobind.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <future>
#include <system_error>
#include <vector>

#include "interruption.hpp"

namespace textgauge {

// Each thread calls `make_worker()` once and then `worker(i)` for its share of 0 <= i < count. The
// caller has released the GIL. The first exception, or a signal's, stops all and is rethrown here.
template <class MakeWorker>
void parallel_for(size_t count, size_t threads, MakeWorker make_worker) {
    threads = std::max<size_t>(1, std::min(threads, count));
    const size_t step = std::clamp<size_t>(count / (16 * threads), 1, 64);
    alignas(64) std::atomic<size_t> next{0};
    alignas(64) std::atomic<bool> failed{false};
    std::exception_ptr failure;

    const auto guarded = [&](auto work) {
        try {
            work();
        } catch (...) {
            next = count;
            if (!failed.exchange(true)) failure = std::current_exception();
        }
    };
    const auto check_signals = [] {
        const nanobind::gil_scoped_acquire held;
        if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
    };
    const auto run = [&](bool is_caller) {
        guarded([&] {
            const Interruptible interruptible([&] {
                if (failed) throw std::exception();
                if (is_caller) check_signals();
            });
            auto worker = make_worker();
            for (size_t start; (start = next.fetch_add(step)) < count;)
                for (size_t i = start; i < std::min(start + step, count); ++i) worker(i);
        });
    };

    std::vector<std::future<void>> helpers;
    helpers.reserve(threads);
    try {
        while (helpers.size() + 1 < threads)
            helpers.push_back(std::async(std::launch::async, run, false));
    } catch (const std::system_error&) {
        // The system gives no more threads; those that started take all the work.
    }
    run(true);
    for (const std::future<void>& helper : helpers)
        while (helper.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready)
            guarded(check_signals);
    if (failure) std::rethrow_exception(failure);
}

}  // namespace textgauge
