#include "npu/checks/digest.h"

#include <cstring>

#include "npu/numerics/integers.h"

namespace asctune::npu {
namespace {

constexpr int64_t kWordBytes = sizeof(uint64_t);
constexpr int64_t kLanes = 8;
using Line = uint64_t __attribute__((ext_vector_type(kLanes)));

/// Changes of a word's top bit would cancel each other in pairs.
template <class Word>
Word folded(Word word) {
    return word + (word >> 32);
}

/// Fletcher's two sums, over the words of an allocation: plain, and weighted by each word's index.
struct Sums {
    void add(uint64_t word, uint64_t index) {
        plain += folded(word);
        weighted += folded(word) * index;
    }

    void add_part_of_word(const std::byte* data, int64_t offset, int64_t bytes) {
        uint64_t word = 0;
        for (int64_t i = 0; i < bytes; ++i) word |= std::to_integer<uint64_t>(data[i]) << (offset + i) % kWordBytes * 8;
        add(word, offset / kWordBytes);
    }

    template <class Visit>
    void add_lines(const std::byte* data, uint64_t first_index, int64_t lines, Visit visit) {
        Line sums = 0;
        Line sums_of_sums = 0;
#pragma unroll 4
        for (int64_t line = 0; line < lines; ++line) {
            const auto words = load_as<Line>(data + line * sizeof(Line));
            visit(line, words);
            sums += folded(words);
            sums_of_sums += sums;
        }
        const Line end = Line{0, 1, 2, 3, 4, 5, 6, 7} + (first_index + lines * kLanes);
        plain += __builtin_reduce_add(sums);
        weighted += __builtin_reduce_add(sums * end - sums_of_sums * kLanes);
    }

    /// The length counts too, so that zeros have a digest.
    [[nodiscard]] uint64_t digest(uint64_t bytes) const {
        return plain * 0x9e3779b97f4a7c15 + weighted * 0xc2b2ae3d27d4eb4f + bytes * 0x165667b19e3779f9;
    }

    uint64_t plain = 0;
    uint64_t weighted = 0;
};

}  // namespace

uint64_t digest_of(const std::byte* data, int64_t offset, int64_t bytes) {
    Sums sums;
    int64_t done = std::min(bytes, -offset & (kWordBytes - 1));
    sums.add_part_of_word(data, offset, done);
    if (const int64_t lines = (bytes - done) / int64_t{sizeof(Line)}; lines > 1) {
        sums.add_lines(data + done, (offset + done) / kWordBytes, lines, [](int64_t, Line) {});
        done += lines * int64_t{sizeof(Line)};
    }
#pragma clang loop vectorize(disable) unroll(disable)
    for (; done + kWordBytes <= bytes; done += kWordBytes)
        sums.add(load_as<uint64_t>(data + done), (offset + done) / kWordBytes);
    sums.add_part_of_word(data + done, offset + done, bytes - done);
    return sums.digest(bytes);
}

uint64_t stream_and_digest(std::byte* to, const std::byte* data, int64_t offset, int64_t bytes) {
    Sums sums;
    sums.add_lines(data, offset / kWordBytes, bytes / int64_t{sizeof(Line)}, [&](int64_t line, Line words) {
        __builtin_nontemporal_store(words, reinterpret_cast<Line*>(to) + line);
    });
    return sums.digest(bytes);
}

uint64_t digest_of(const std::byte* memory, const Footprint& bytes) {
    uint64_t digest = 0;
    for (int64_t i = 0, at = bytes.begin; i < bytes.count; ++i, at += bytes.step)
        digest += digest_of(memory + at, at, bytes.length);
    return digest;
}

}  // namespace asctune::npu
