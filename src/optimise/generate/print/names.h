// The identifiers of generated code.
#pragma once

#include "src/optimise/generate/graph/graph.h"

namespace asctune::generator {

/// Hands out identifiers that are no keyword, and that neither the shelf nor an earlier call has taken.
class Names {
public:
    /// `wish` is any text, such as a user's name for a tensor.
    std::string take(const std::string& wish);

private:
    std::set<std::string> taken_;
};

/// A tensor's elements, as a kernel's template argument.
std::string element_type(DType dtype);

/// A kernel's arguments: its tensors, and the numbers that the host works out for it.
class Interface {
public:
    struct Pointer {
        std::string tensor;
        std::string name;
        std::string type;  ///< The template parameter for its elements.
    };
    struct Field {
        Expr value;
        std::string name;
        std::string type;
    };

    /// `integer` is the type of fields for sizes.
    Interface(const Graph& graph, std::string integer) : graph_(graph), integer_(std::move(integer)) {}

    Pointer pointer(const std::string& tensor);
    /// The name of the field. A bare attribute keeps its own, and `wish` is for all else.
    std::string field(Expr uniform, const std::string& wish);

    [[nodiscard]] const std::vector<Pointer>& pointers() const { return pointers_; }
    [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
    /// `pattern` for each pointer, with `{0}` its name and `{1}` its type, joined by commas.
    [[nodiscard]] std::string each_pointer(std::string_view pattern) const;

    Names names;

private:
    const Graph& graph_;
    std::string integer_;
    std::vector<Pointer> pointers_;
    std::vector<Field> fields_;
};

/// A kernel and the function that launches it, with kKernelName in the place of its name.
struct KernelCode {
    std::string form;  ///< A word for that name, such as "rows".
    Phrase summary;
    std::string text;
    std::string scope;  ///< The namespace that it lies in, with its `::`.
    Strings headers;
    Strings tensors;
    Exprs grid;  ///< The first members of its tiling. A tile kernel has them in a structure of their own.
    std::vector<Interface::Field> fields;
};

inline constexpr auto kKernelName = "@kernel@";

/// Each line with four spaces more for each level, and its end.
std::string indented(const Strings& lines, int levels);

}  // namespace asctune::generator
