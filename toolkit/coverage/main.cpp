// Prints docs/coverage.md. Its arguments are the list of documented names, and the preprocessed headers.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <utility>
#include <vector>

#include "npu/api/calls.h"
#include "npu/api/conversions.h"
#include "npu/record/record.h"

namespace asctune::npu {
namespace {

constexpr std::string_view kIntroduction = R"(# Coverage

What the virtual NPU implements. `ninja -C build coverage_page` generates this page from
`npu/abi/calls.def`, `npu/api/`, `toolkit/documented_names.txt` and the toolkit's headers. A test fails if it is stale.
)";

constexpr std::string_view kCallsHeading = R"(
## Calls on tensors

Types in brackets need the form with a count. Some forms of `DataCopy`, `LoadData`, `Mmad` and `Fixpipe` take fewer types
than their row. `asctune api NAME` also shows a call's operands and the ranges of its parameters.

| Call | dav-2201 | dav-3510 | Pipe | Cost class |
|---|---|---|---|---|
)";

constexpr std::string_view kInstructionsHeading = R"(
## Element functions

The calls on tensors are built on these. `Reg::` calls, the C API and the raw CCE names take all their types. Any other is
`api-misuse`. The cost class names a row of the chip file. A function of several steps is one that the vendor builds from
many instructions: the number is assumed, and the time is an estimate.

| Function | dav-2201 | dav-3510 | Cost class | Steps |
|---|---|---|---|---|
)";

constexpr std::string_view kCastsHeading = R"(
## Conversions

The letters are rounding modes: N `CAST_NONE`, R `CAST_RINT`, F `CAST_FLOOR`, C `CAST_CEIL`, A `CAST_ROUND`,
Z `CAST_TRUNC`, O `CAST_ODD`, H `CAST_HYBRID`.

| From | To | dav-2201 | dav-3510 |
|---|---|---|---|
)";

constexpr std::string_view kNamesHeading = R"(
## Documented names

A name counts as present if the headers have it as an identifier, which does not show that every overload exists.
[The high-level API](high-level.md) lists the forms of those calls that are missing.
)";

std::string_view or_none(std::string_view text) { return text.empty() ? "none" : text; }

std::string_view cost_name(std::optional<CostClass> cost) {
    return cost ? kCostClassNames.at(static_cast<size_t>(*cost)) : "none";
}

std::string types_on(Arch arch, const CallTypes& types) {
    const TypeSet with_count = types.only_with_count.on(arch) & ~types.on(arch);
    if (with_count == 0) return names_in(types.on(arch));
    return fmt::format("{}({})", types.on(arch) == 0 ? "" : names_in(types.on(arch)) + " ", names_in(with_count));
}

void print_tables() {
    fmt::print("{}", kCallsHeading);
    for (const ApiCall& call : api_calls()) {
        // The pairs of Cast have their own table.
        if (!call.types || call.name == "Cast") continue;
        fmt::print("| {} | {} | {} | {} | {} |\n", call.name, types_on(Arch::dav2201, *call.types),
                   types_on(Arch::dav3510, *call.types), pipe_name(call), cost_name(call.work.cost));
    }
    fmt::print("{}", kInstructionsHeading);
    for (const ElementFunction& row : kElementFunctions) {
        fmt::print("| {} | {} | {} | {} | {} |\n", row.name, names_in(row.legal.on_2201), names_in(row.legal.on_3510),
                   cost_name(row.cost), row.steps);
    }
    fmt::print("{}", kCastsHeading);
    for (const CastRow& row : cast_table()) {
        fmt::print("| {} | {} | {} | {} |\n", name_of(row.from), names_in(row.to), or_none(row.on_2201),
                   or_none(row.on_3510));
    }
}

bool is_identifier_character(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// Leaves out what is in string literals, as messages name calls that do not exist.
std::set<std::string> identifiers_in(std::istream& source) {
    std::set<std::string> identifiers;
    for (std::string line; std::getline(source, line);) {
        bool quoted = false;
        std::string word;
        for (const char letter : line + ' ') {
            quoted ^= letter == '"';
            if (!quoted && is_identifier_character(letter)) {
                word += letter;
            } else if (!word.empty()) {
                identifiers.insert(std::exchange(word, {}));
            }
        }
    }
    return identifiers;
}

void print_names(std::string_view title, const std::vector<std::string>& names) {
    constexpr size_t kWidth = 120;
    fmt::print("\n### {} ({})\n\n```\n", title, names.size());
    std::string line;
    for (const std::string& name : names) {
        if (line.size() + name.size() >= kWidth) fmt::print("{}\n", std::exchange(line, {}));
        line += (line.empty() ? "" : " ") + name;
    }
    fmt::print("{}\n```\n", line);
}

void print_page(std::istream& documented, std::istream& headers) {
    const std::set<std::string> identifiers = identifiers_in(headers);
    std::vector<std::string> present;
    std::vector<std::string> missing;
    for (std::string name; documented >> name;) {
        // The other entries are patterns and file names.
        if (std::ranges::all_of(name, is_identifier_character))
            (identifiers.contains(name) ? present : missing).push_back(name);
    }
    fmt::print("{}", kIntroduction);
    print_tables();
    fmt::print("{}", kNamesHeading);
    print_names("Missing, and reported as `unsupported`", missing);
    print_names("Present", present);
}

}  // namespace
}  // namespace asctune::npu

int main(int count, char** arguments) {
    std::ifstream documented(count == 3 ? arguments[1] : "");
    std::ifstream headers(count == 3 ? arguments[2] : "");
    if (!documented || !headers) {
        fmt::print(stderr, "usage: print_coverage DOCUMENTED_NAMES PREPROCESSED_HEADERS\n");
        return 2;
    }
    asctune::npu::print_page(documented, headers);
}
