// Tensors as headerless files, converted a block at a time so that memory stays bounded.
#pragma once

#include <fstream>
#include <span>

#include "src/project/cases/case.h"
#include "src/support/files.h"

namespace asctune {

inline constexpr size_t kBlockElements = 4096;

/// Exact, except for 64-bit integers above 2^53. A type that has no conversion reads as unsigned integers.
void widen(DType type, const std::byte* from, std::span<double> to);
/// Rounds to nearest, ties to even. Integers saturate.
void narrow(DType type, std::span<const double> from, std::byte* to);
double largest_finite(DType type);
double lowest_finite(DType type);

class TensorReader {
public:
    TensorReader(const fs::path& path, DType type);

    /// Up to kBlockElements elements, and none at the end. They last until the next call.
    std::span<const std::byte> next_block();

private:
    std::ifstream file_;
    size_t block_bytes_;
    std::vector<std::byte> buffer_;
    std::span<const std::byte> unread_;
};

class TensorWriter {
public:
    TensorWriter(const fs::path& path, DType type);

    void append(std::span<const double> values);
    /// Throws InputError if the file is incomplete.
    void close();

private:
    void flush();

    fs::path path_;
    std::ofstream file_;
    DType type_;
    std::vector<std::byte> buffer_;
};

}  // namespace asctune
