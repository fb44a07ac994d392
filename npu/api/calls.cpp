#include "npu/api/calls.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "npu/record/record.h"

namespace asctune::npu {
namespace {

std::vector<ApiCall> read_table() {
    using enum ApiCall::Trait;
    using namespace range;
    // A group is one entry here, whose name is a list.
    const std::vector<ApiCall> entries{
#define ASCTUNE_CALL(Name, element_types, ...) {#Name, legal::Name, __VA_ARGS__},
#define ASCTUNE_CALLS(names, ...) {names, std::nullopt, __VA_ARGS__},
#include "npu/abi/calls.def"
    };
    std::vector<ApiCall> calls;
    for (const ApiCall& entry : entries) {
        std::istringstream names(entry.name);
        for (std::string name; names >> name;) calls.emplace_back(entry).name = name;
    }
    return calls;
}

char role_of(const ApiCall& call, size_t argument) {
    if (argument < call.operands.size()) return call.operands[argument];
    return argument == 0 ? 'w' : 'r';
}

}  // namespace

size_t ApiCall::tensor_count() const { return operands.size() - std::ranges::count(operands, 'n'); }

bool ApiCall::reads(size_t argument) const { return !writes(argument) || role_of(*this, argument) == 'u'; }

bool ApiCall::writes(size_t argument) const {
    const char role = role_of(*this, argument);
    return role == 'w' || role == 'u' || role == 's';
}

std::span<const ApiCall> api_calls() {
    static const std::vector<ApiCall> kCalls = read_table();
    return kCalls;
}

const ApiCall& api_call(std::string_view name) {
    static const ApiCall kUnknown;
    const std::span<const ApiCall> calls = api_calls();
    const auto found = std::ranges::find(calls, name, &ApiCall::name);
    return found == calls.end() ? kUnknown : *found;
}

std::string names_in(TypeSet set) {
    if (set == 0) return "none";
    if (set == kEveryType) return "all";
    std::vector<std::string_view> names;
    for (size_t index = 0; index < kDTypeCount; ++index) {
        if (has(set, static_cast<DType>(index))) names.push_back(name_of(static_cast<DType>(index)));
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

std::string operand_names(const ApiCall& call) {
    static const std::map<char, std::string_view> kRoles = {
        {'w', "written"}, {'r', "read"}, {'u', "updated"}, {'s', "scratch"}, {'n', "number"}};
    std::vector<std::string_view> names;
    for (const char role : call.operands) names.push_back(kRoles.at(role));
    return names.empty() ? "see the signatures" : fmt::format("{}", fmt::join(names, ", "));
}

std::string_view pipe_name(const ApiCall& call) {
    return call.work.pipe == Pipe::all ? "by its operands" : name_of(call.work.pipe);
}

}  // namespace asctune::npu
