// Running work on several threads, and computing a shared value once.
#pragma once

#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <string>

namespace asctune {

unsigned processor_count();

/// Calls `work` for 0 to count - 1, starting them in order. The first exception stops the rest and is rethrown.
void parallel_for(size_t count, unsigned jobs, const std::function<void(size_t)>& work);

/// Values by key. A thread that asks for a value under way waits for it.
template <typename Value>
class Memo {
public:
    const Value& get(const std::string& key, const std::function<Value()>& compute) {
        std::unique_lock lock(mutex_);
        auto [entry, added] = values_.try_emplace(key);
        if (added) entry->second = std::async(std::launch::deferred, compute).share();
        const std::shared_future<Value> value = entry->second;
        lock.unlock();
        return value.get();
    }

    /// References to the value end with it.
    void forget(const std::string& key) {
        const std::scoped_lock lock(mutex_);
        values_.erase(key);
    }

private:
    std::mutex mutex_;
    std::map<std::string, std::shared_future<Value>> values_;
};

}  // namespace asctune
