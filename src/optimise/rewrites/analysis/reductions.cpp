#include "src/optimise/rewrites/analysis/reductions.h"

namespace asctune {

bool is_plain_reduction(const Operation& call) {
    if (!call.is({"ReduceSum", "ReduceMax", "ReduceMin"}) || call.accesses.size() != 3) return false;
    const std::string& element = call.arguments.front().element;
    const bool is_count_form =
        call.arguments.size() == kCountArgument + 1 ||
        (call.arguments.size() == kCountArgument + 2 && call.node->arguments().back().text == "false");
    return is_count_form && (element == "float" || (element == "half" && call.name != "ReduceSum")) &&
           call.node->can_be_edited() && (*call.node)[0].template_arguments.size() < 2;
}

bool reads_last_reduction(const Operation& call) {
    return call.name.starts_with("GetAcc") || call.name.starts_with("GetReduce");
}

std::string kind_of_reduction(const Operation& call) { return call.name.substr(std::string_view("Reduce").size()); }

std::string combining_call(const std::string& kind) { return kind == "Sum" ? "Add" : kind; }

}  // namespace asctune
