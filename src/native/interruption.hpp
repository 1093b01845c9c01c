// Lets Ctrl-C, or a failure in another thread, stop a long loop.
#pragma once

#include <cstddef>
#include <functional>

namespace textgauge {

// While one lives, this thread calls `poll` every few milliseconds of work. It stops by throwing.
class Interruptible {
public:
    explicit Interruptible(std::function<void()> poll) : poll_(std::move(poll)), outer_(current_) {
        current_ = this;
    }
    Interruptible(const Interruptible&) = delete;
    ~Interruptible() { current_ = outer_; }

    // Loops that can take more than linear time report their steps here.
    static void worked(size_t steps) {
        Interruptible* const self = current_;
        if (!self || (self->steps_ += steps) < kStepsBetweenPolls) return;
        self->steps_ = 0;
        self->poll_();
    }

private:
    static constexpr size_t kStepsBetweenPolls = size_t{1} << 24;
    static inline thread_local Interruptible* current_ = nullptr;

    const std::function<void()> poll_;
    Interruptible* const outer_;
    size_t steps_ = 0;
};

}  // namespace textgauge
