// Shares a range of work among threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace textgauge {

// Each thread calls `make_worker()` once and then `worker(i)` for its share of 0 <= i < count.
// The first exception that a worker throws is rethrown here.
template <class MakeWorker>
void parallel_for(size_t count, size_t threads, MakeWorker make_worker) {
    threads = std::max<size_t>(1, std::min(threads, count));
    const size_t step = std::clamp<size_t>(count / (16 * threads), 1, 32);
    std::atomic<size_t> next{0};
    std::exception_ptr failure;
    std::mutex failure_lock;

    const auto run = [&] {
        try {
            auto worker = make_worker();
            for (size_t start; (start = next.fetch_add(step)) < count;)
                for (size_t i = start; i < std::min(start + step, count); ++i) worker(i);
        } catch (...) {
            next = count;
            const std::lock_guard<std::mutex> held(failure_lock);
            if (!failure) failure = std::current_exception();
        }
    };

    std::vector<std::thread> helpers;
    helpers.reserve(threads);
    try {
        while (helpers.size() + 1 < threads) helpers.emplace_back(run);
    } catch (const std::system_error&) {
        // The system gives no more threads; those that started take all the work.
    }
    run();
    for (std::thread& helper : helpers) helper.join();
    if (failure) std::rethrow_exception(failure);
}

}  // namespace textgauge
