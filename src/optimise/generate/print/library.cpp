#include "src/optimise/generate/print/library.h"

#include "src/optimise/generate/print/scalar_code.h"
#include "src/optimise/generate/print/thread_kernel.h"
#include "src/optimise/generate/print/tile_kernel.h"

namespace asctune::generator {
namespace {

std::string tiling_code(const KernelCode& kernel, const HostNames& host) {
    Strings members;
    for (const Expr size : kernel.grid) members.push_back(host_code(size, host.symbol).text);
    if (kernel.scope.empty()) members = {"{" + join(members, ", ") + "}"};
    for (const Interface::Field& field : kernel.fields) {
        const std::string code = host_code(field.value, host.symbol).text;
        const bool narrows = field.type == "float" || field.type == "int32_t";
        members.push_back(narrows ? fmt::format("{}({})", field.type, code) : code);
    }
    return "{" + join(members, ", ") + "}";
}

/// Where a line is best broken: at the latest place that lies least deep in brackets, of those in its second half.
size_t break_in(const std::string& line, size_t width) {
    size_t best = 0;
    int best_depth = INT32_MAX;
    int depth = 0;
    bool in_text = false;
    for (size_t i = 0; i < width; ++i) {
        in_text ^= line[i] == '"' && (i == 0 || line[i - 1] != '\\');
        depth += in_text ? 0 : contains("({[", line.substr(i, 1)) ? 1 : contains(")}]", line.substr(i, 1)) ? -1 : 0;
        const bool ends_part = line[i] == ' ' && i > width / 2 && contains(",&|+?:", line.substr(i - 1, 1));
        if (ends_part && !in_text && depth <= best_depth) std::tie(best, best_depth) = std::pair(i, depth);
    }
    return best;
}

}  // namespace

Library::Library(const std::string& stem, npu::Arch arch)
    : stem_(std::regex_replace(lower(stem), std::regex("^[^a-z]+|[^a-z0-9]+"), "_")), arch_(arch) {
    if (stem_.empty() || stem_.front() == '_') stem_.insert(0, "op");
}

Strings Library::launches(const Plan& plan, const HostNames& host) {
    Strings statements;
    for (const Kernel& program : plan.kernels) {
        const TileProgram* const tiles = std::get_if<TileProgram>(&program);
        const KernelCode kernel = tiles != nullptr ? tile_kernel(*tiles, plan.graph, arch_)
                                                   : thread_kernel(std::get<ThreadProgram>(program), plan.graph, arch_);
        if (!names_.contains(kernel.text)) {
            std::string name = fmt::format("{}_{}", stem_, kernel.form);
            for (int number = 2; !kernels_.emplace(name, kernel.summary).second; ++number)
                name = fmt::format("{}_{}{}", stem_, kernel.form, number);
            names_[kernel.text] = name;
            code_ += "\n" + wrapped(replace_all(kernel.text, kKernelName, name));
            for (const std::string& header : kernel.headers) include(header);
        }
        Strings types;
        Strings pointers;
        for (const std::string& name : kernel.tensors) {
            types.push_back(host.type(plan.graph.tensor(name)));
            pointers.push_back(host.pointer(plan.graph.tensor(name)));
        }
        statements.push_back(fmt::format("{}{}::Launch<{}>(stream, {}, {});", kernel.scope, names_.at(kernel.text),
                                         join(types, ", "), join(pointers, ", "), tiling_code(kernel, host)));
    }
    return statements;
}

void Library::include(const std::string& header) {
    if (std::ranges::count(headers_, header) == 0) headers_.push_back(header);
}

std::string condition_code(const Exprs& guards, const HostNames& host) {
    Strings parts;
    for (const Expr guard : guards) {
        // The host may have the same code for different symbols.
        const std::string code = host_code(guard, host.symbol).within(Code::Level::both);
        const bool is_idle = guard.is(Op::eq) && guard[0].is_whole() &&
                             host_code(guard[0], host.symbol).text == host_code(guard[1], host.symbol).text;
        if (!is_idle && std::ranges::count(parts, code) == 0) parts.push_back(code);
    }
    return join(parts, " && ");
}

std::string wrapped(const std::string& code) {
    constexpr size_t kWidth = 120;
    Strings lines;
    for (std::string line : split(code, "\n")) {
        const size_t indent = line.find_first_not_of(' ');
        while (line.size() > kWidth && line.compare(indent, 2, "//") != 0) {
            const size_t place = break_in(line, kWidth);
            if (place == 0) break;
            lines.push_back(line.substr(0, place));
            line = std::string(std::min(indent + 8, kWidth / 4), ' ') + line.substr(place + 1);
        }
        lines.push_back(line);
    }
    return join(lines, "\n");
}

}  // namespace asctune::generator
