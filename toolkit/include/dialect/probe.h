// What the tuner puts before a launch in a private copy, to learn the values of the host's expressions there.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <type_traits>

#include "ascendc/builtins.h"

namespace asctune::dialect {

/// Each pass of a launch site replaces the notes of the one before.
class Notes {
public:
    explicit Notes(int site)
        : file_(std::fopen((std::string(std::getenv("ASCTUNE_PROBE")) + "/notes.txt").c_str(), "w")) {
        std::fprintf(file_, "%d\n", site);
    }
    ~Notes() { std::fclose(file_); }
    Notes(const Notes&) = delete;
    Notes& operator=(const Notes&) = delete;

    template <typename T>
    void value(int id, const T& value) {
        if constexpr (std::is_pointer_v<T>) {
            std::fprintf(file_, "%d pointer %zu\n", id, reinterpret_cast<size_t>(value));
        } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            std::fprintf(file_, "%d integer %lld\n", id, static_cast<long long>(value));
        } else if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>) {
            std::fprintf(file_, "%d real %.17g\n", id, static_cast<double>(static_cast<float>(value)));
        }
    }

    template <typename T>
    void type(int id) {
        constexpr npu::DType kType = api::type_of<T>();
        if (kType != npu::DType::other) std::fprintf(file_, "%d type %d\n", id, static_cast<int>(kType));
    }

private:
    std::FILE* file_;
};

}  // namespace asctune::dialect
