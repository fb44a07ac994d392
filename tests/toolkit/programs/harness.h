// What the self-checking programs share. Each prints "passed" if all its expectations held.
#pragma once

#include <cstdio>
#include <vector>

#include "acl/acl.h"

/// Device memory that starts as a copy of a vector.
template <typename T>
class Buffer {
public:
    explicit Buffer(const std::vector<T>& values) : count_(values.size()) {
        aclrtSetDevice(0);
        aclrtMalloc(reinterpret_cast<void**>(&data_), bytes(), ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(data_, bytes(), values.data(), bytes(), ACL_MEMCPY_HOST_TO_DEVICE);
    }
    explicit Buffer(size_t count) : Buffer(std::vector<T>(count)) {}
    ~Buffer() { aclrtFree(data_); }
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;

    operator T*() const { return data_; }

    std::vector<T> read() const {
        std::vector<T> values(count_);
        aclrtSynchronizeDevice();
        aclrtMemcpy(values.data(), bytes(), data_, bytes(), ACL_MEMCPY_DEVICE_TO_HOST);
        return values;
    }

private:
    size_t bytes() const { return count_ * sizeof(T); }

    size_t count_;
    T* data_ = nullptr;
};

template <typename T, typename Formula>
std::vector<T> tabulate(size_t count, Formula formula) {
    std::vector<T> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = static_cast<T>(formula(static_cast<int>(i)));
    return values;
}

inline int failures = 0;

/// Compares each element with `formula(index)`.
template <typename T, typename Formula>
void expect(const char* what, const std::vector<T>& actual, Formula formula) {
    const std::vector<T> expected = tabulate<T>(actual.size(), formula);
    for (size_t i = 0; i < actual.size(); ++i) {
        if (actual[i] == expected[i]) continue;
        std::printf("%s: element %zu is %g, not %g\n", what, i, static_cast<double>(actual[i]),
                    static_cast<double>(expected[i]));
        ++failures;
        return;
    }
}

template <typename T>
void expect(const char* what, const std::vector<T>& actual, std::initializer_list<double> expected) {
    expect(what, actual, [&](size_t i) { return i < expected.size() ? expected.begin()[i] : 0; });
}

inline int verdict() {
    if (failures == 0) std::puts("passed");
    return failures;
}
