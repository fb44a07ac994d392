// What a long command is doing, on standard error.
#pragma once

#include <mutex>
#include <string>

namespace asctune {

class Progress {
public:
    explicit Progress(bool silent = false) : silent_(silent) {}

    /// A line that stays.
    void say(const std::string& line);
    /// A counter that overwrites itself, and shows only on a terminal.
    void count(size_t done, size_t total);

private:
    bool silent_;
    std::mutex mutex_;
};

}  // namespace asctune
