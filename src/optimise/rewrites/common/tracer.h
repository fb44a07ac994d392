// Runs a kernel on unknowns to make its trace. Statements are in trace_statements.cpp, the rest in
// trace_expressions.cpp.
#pragma once

#include "src/optimise/rewrites/common/trace.h"

namespace asctune {

class Tracer {
public:
    Tracer(const Node& kernel, const Syntax& syntax, const Node* open);
    Trace finish() { return std::move(trace_); }

private:
    /// Variables by key. A member's key is its object's, a dot, and its name.
    using Variables = std::map<std::string, Value>;
    /// A `return` or a `continue`, which skips what follows it.
    struct Exit {
        const Node* jump = nullptr;
        std::vector<Condition> conditions;
        Variables variables;
        std::optional<Value> result;
    };
    struct Frame {
        std::string self;
        std::vector<Exit> exits;
    };
    struct Assignment {
        std::string key;
        const Node* node = nullptr;
    };

    void run(const Node& statement);
    void run_branch(const Node& branch);
    void run_loop(const Node& node);
    void run_iteration(Loop& loop);
    void run_jump(const Node& jump);
    void note_exits(const Node& statement, size_t first_operation);
    /// Joins the ways that left by `name` since there were `depth` conditions and `first` exits. Returns their result.
    std::optional<Value> rejoin(std::string_view name, size_t first, size_t depth);
    void merge_variables(const Polynomial& condition, const Variables& where_it_holds);
    void declare(const Node& variable, const std::string& key, const Node* initial);
    void place(const Node& variable, const Value& arguments);
    Value enter(const Node& function, std::span<const Node> arguments, const std::string& self);
    [[nodiscard]] bool is_array_in_ub(const Node& variable) const;
    Value merge(const Polynomial& condition, const Value& a, const Value& b);

    Value evaluate(const Node& node);
    Value evaluate_if(const Node& node, const Polynomial& condition, bool holds);
    Value evaluate_cast(const Node& cast);
    Value evaluate_list(const Node& node);
    Value evaluate_unary(const Node& node);
    Value evaluate_binary(const Node& node);
    Value evaluate_call(const Node& call);
    Value call_method(const Node& call, Operation& operation);
    Value assign(const Node& assignment, Value value);
    Value access_element(const Node& node, const std::optional<Value>& stored);
    Value read(const Node& node);
    Value result_of(const Operation& operation);
    /// Empty if `node` is no variable.
    std::string key_of(const Node& node);
    std::string key_for(const Node& declaration);
    void store(const std::string& key, Value value);
    void record(Operation& operation);
    void note_width(const std::string& type, const Value& value);
    void forget_results(const Node& call);
    [[nodiscard]] bool is_constant(const Node& node) const;

    const Syntax& syntax_;
    const Node* open_;
    Trace trace_;
    Variables variables_;
    std::map<const Node*, std::string> keys_;
    std::map<const Node*, std::string> references_;
    std::vector<Frame> frames_;
    Nodes path_;
    std::vector<Condition> conditions_;
    std::vector<Assignment> assignments_;
    size_t steps_ = 0;
};

}  // namespace asctune
