// A test case: the tensors and attributes of one call of an operator.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "npu/record/record.h"

namespace asctune {

using npu::DType;
using Shape = std::vector<int64_t>;

struct ValueRange {
    double low = 0;
    double high = 1;
};

struct TensorSpec {
    Shape shape;
    DType dtype = DType::f32;
    ValueRange range;
    bool present = true;         ///< False for an optional input that the case leaves out.
    int list = -1;               ///< The members of one tensor list share a number.
    std::vector<double> values;  ///< If there are any, they replace the seeded data.

    [[nodiscard]] int64_t elements() const;
    [[nodiscard]] int64_t bytes() const { return elements() * npu::size_of(dtype); }
};

struct Attribute {
    std::string argument;     ///< As it goes on a command line. A list is comma-separated.
    std::string json;         ///< As Python's json module reads it.
    bool is_default = false;  ///< The case leaves it out, and the operator's schema gives it.
};

/// A program that takes no cases is one case without inputs.
struct Case {
    std::string id = "1";
    std::vector<TensorSpec> inputs;
    std::map<std::string, Attribute> attributes;
    std::string note;
    std::vector<TensorSpec> outputs;  ///< Only a registered operator declares them.

    /// Of the largest input.
    [[nodiscard]] int64_t elements() const;
    [[nodiscard]] int64_t input_bytes() const;
    /// "[64, 128] [128]"
    [[nodiscard]] std::string shapes() const;
    /// For each argument, its inputs: one, or the members of a tensor list.
    [[nodiscard]] std::vector<std::vector<TensorSpec>> arguments() const;
    /// Of input 0.
    [[nodiscard]] std::string dtype() const;
    /// Everything that decides the case's data.
    [[nodiscard]] std::string key() const;
};

/// Takes the spellings of numpy, PyTorch, C++ and the profiler. Only types that inputs can be made of.
std::optional<DType> parse_dtype(std::string_view name);
[[nodiscard]] bool is_float(DType type);
/// Complex numbers are made and compared as pairs of this type. Any other type is its own part.
[[nodiscard]] DType part_of(DType type);

}  // namespace asctune
