// From asctune (Apache-2.0): one call of an operator, the same from a test program and from PyTorch.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <map>
#include <sstream>
#include <string>
#include <vector>

// Projects from before the workspace have their own copy of this file, which lacks this.
#define OP_HAS_WORKSPACE

namespace op {

using Shape = std::vector<int64_t>;

// Contiguous, in device memory. An optional input that is left out has the type "none".
struct Tensor {
    void* data = nullptr;
    Shape shape;
    std::string dtype = "none";

    size_t rank() const { return shape.size(); }
};

struct Arguments {
    std::vector<std::vector<Tensor>> tensors;       // For each tensor argument: itself, or the members of its list.
    std::map<std::string, std::string> attributes;  // A list is comma-separated, and None is "none".
    std::function<Tensor(const Shape&, const std::string& dtype)> output;  // Allocates the next output.
    // Allocates what the kernels pass on to each other. It lasts until they have run.
    std::function<Tensor(const Shape&, const std::string& dtype)> workspace;

    Tensor tensor(size_t index) const {
        return index < tensors.size() && !tensors[index].empty() ? tensors[index].front() : Tensor();
    }
    std::vector<Tensor> list(size_t index) const {
        return index < tensors.size() ? tensors[index] : std::vector<Tensor>();
    }
    // Those of the first tensor arguments, such as "float16 none int32+int32".
    std::string types(size_t count) const {
        std::string all;
        for (size_t index = 0; index < count; ++index) {
            all += (index == 0 ? "" : " ") + tensor(index).dtype;
            for (size_t member = 1; member < list(index).size(); ++member) all += "+" + tensors[index][member].dtype;
        }
        return all;
    }
    const std::string& text(const char* name) const { return attributes.at(name); }
    double real(const char* name) const { return std::strtod(text(name).c_str(), nullptr); }
    int64_t integer(const char* name) const { return std::strtoll(text(name).c_str(), nullptr, 10); }
    bool flag(const char* name) const { return text(name) == "true" || text(name) == "1"; }
    std::vector<double> reals(const char* name) const { return numbers<double>(name); }
    std::vector<int64_t> integers(const char* name) const { return numbers<int64_t>(name); }

    template <typename Number>
    std::vector<Number> numbers(const char* name) const {
        std::vector<Number> items;
        std::istringstream stream(text(name));
        for (Number item; stream >> item; stream.ignore()) items.push_back(item);
        return items;
    }
};

inline int64_t elements(const Shape& shape) {
    int64_t count = 1;
    for (const int64_t size : shape) count *= size;
    return count;
}

inline size_t element_bytes(const std::string& dtype) {
    const size_t digits = dtype.find_first_of("123456789");
    return digits == std::string::npos ? 1 : std::stoul(dtype.substr(digits)) / 8;
}

// Starts the kernels on a stream. It may run later than the call, so it holds copies of all that it needs.
using Launch = std::function<void(void* stream)>;

}  // namespace op

// An operator defines `op::Launch plan_operator(const op::Arguments& args)`. That allocates the outputs, and returns an
// empty Launch for a call that it does not take.
