// Clang's AST of the user's code, as toolkit/syntax exports it. Templates are as written, not instantiated, and
// what the compiler adds by itself is left out.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "src/support/text.h"

namespace asctune {

struct Node {
    /// The comments list a node's children.
    enum class Kind : uint8_t {
        empty,  ///< Stands for a part that a statement leaves out.
        other,  ///< Its name is clang's class, unless it is a declaration.
        space,
        record,    ///< Template parameters, members.
        function,  ///< Template parameters, parameters, initializers, body. A lambda is one without a name.
        kernel,
        vector_function,
        type_parameter,
        value_parameter,
        parameter,
        variable,  ///< Its initial value, if it has one.
        field,
        alias,
        initializer,  ///< Of a field, in a constructor.
        block,
        declarations,
        for_loop,  ///< Start, condition, step, body.
        loop,      ///< "while", "do" or a range's "for": condition or range, body.
        branch,    ///< "if" or "if constexpr": condition, then, else, start.
        jump,      ///< "return", "break", "continue" or "goto".
        name,      ///< Also a member of `this`.
        member,    ///< The object.
        call,      ///< Callee, arguments. It has the callee's name. A launch is a call of a kernel.
        subscript,
        unary,  ///< Operators, overloaded or not, have their spelling as their name.
        binary,
        choice,  ///< `a ? b : c`
        parentheses,
        cast,
        literal,
        list  ///< Braces, or a constructor's arguments.
    };

    Kind kind = Kind::empty;
    std::string name;  ///< Without scope or template arguments.
    /// Without const or reference. Aliases are resolved, unless it depends on a template parameter.
    std::string type;
    bool is_const = false;
    bool is_reference = false;
    bool is_for_device = false;    ///< Of a function.
    std::optional<int64_t> value;  ///< Of an integer or enumeration expression that the compiler can work out.

    std::string file;  ///< Relative to the project. Empty if the node is in no file that may be edited.
    size_t begin = 0;  ///< Bytes. The `;` after an expression is not included.
    size_t end = 0;
    uint32_t line = 0;
    bool in_macro = false;  ///< The place is that of a whole use of a macro, of which this is only a part.
    std::string_view text;

    const Node* parent = nullptr;
    const Node* declaration = nullptr;  ///< What a name, member, call or initializer means, if the user declared it.
    std::vector<Node> children;

    [[nodiscard]] const Node& operator[](size_t index) const { return children.at(index); }
    [[nodiscard]] bool is(Kind wanted, std::initializer_list<std::string_view> names = {}) const;
    [[nodiscard]] bool is_function() const;
    [[nodiscard]] bool is_loop() const { return kind == Kind::for_loop || kind == Kind::loop; }
    /// Also `+=`, `++` and the like. The first child is what changes.
    [[nodiscard]] bool is_assignment() const;
    [[nodiscard]] bool can_be_edited() const { return !file.empty() && !in_macro; }
    /// Whether it is a function for the device, or inside one.
    [[nodiscard]] bool runs_on_device() const {
        return is_for_device || (parent != nullptr && parent->runs_on_device());
    }
    [[nodiscard]] bool is_inside(const Node& outer) const;

    [[nodiscard]] std::span<const Node> arguments() const { return std::span(children).subspan(1); }
    /// What a member function is called on. Null for other calls, and for `this`.
    [[nodiscard]] const Node* object() const;
    /// Null for a function that is only declared.
    [[nodiscard]] const Node* body() const;
    /// Without the parentheses and casts around it.
    [[nodiscard]] const Node& bare() const;
    /// The nearest function that this is in, or null.
    [[nodiscard]] const Node* function() const;

    [[nodiscard]] std::vector<const Node*> children_of(Kind wanted) const;
    /// This node and all below it that match, in the order of the source.
    [[nodiscard]] std::vector<const Node*> find(const std::function<bool(const Node&)>& matches) const;
    [[nodiscard]] std::vector<const Node*> find(Kind wanted, std::initializer_list<std::string_view> names = {}) const;
    /// The names and members below this node that mean `declared`.
    [[nodiscard]] std::vector<const Node*> uses_of(const Node& declared) const;
};

/// What stands between the first `<` and its `>`, or nothing.
std::string template_argument(std::string_view text);

using Nodes = std::vector<const Node*>;

}  // namespace asctune
