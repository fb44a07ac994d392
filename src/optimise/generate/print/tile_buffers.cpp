#include "src/optimise/generate/print/tile_buffers.h"

namespace asctune::generator {
namespace {

using Role = Buffer::Role;

std::string pool_name(Role role, Domain domain) {
    constexpr std::array kNames = {"", "perLine", "perLane", "tiles", "ranked"};
    return kNames.at(static_cast<size_t>(domain)) + std::string(role == Role::kept ? "Kept" : "");
}

std::string label_of(Expr value) {
    static const std::map<Op, const char*> kFolds = {
        {Op::add, "sum"}, {Op::mul, "product"}, {Op::min, "least"}, {Op::max, "most"}};
    static const std::map<Op, const char*> kOthers = {
        {Op::sorted, "sorted"}, {Op::order, "places"}, {Op::exp, "exponentials"}, {Op::abs, "sizes"},
        {Op::sqrt, "root"},     {Op::axis, "index"},   {Op::div, "quotient"},     {Op::sub, "difference"},
        {Op::add, "total"},     {Op::ln, "logarithm"}};
    if (value.is(Op::load)) return value->name.substr(0, value->name.find('['));
    if (value.is(Op::mul)) return value[0] == value[1] ? "squares" : "scaled";
    return value.is(Op::reduce)          ? kFolds.at(value->combine)
           : kOthers.contains(value->op) ? kOthers.at(value->op)
                                         : "values";
}

}  // namespace

std::string shape_call(Domain domain) {
    return std::array{"", "Lines()", "Lanes()", "Full()", "Ranked()"}.at(static_cast<size_t>(domain));
}

TileBuffers::TileBuffers(const TileProgram& program, const Graph& graph, npu::Arch arch)
    : interface(graph, "int64_t"), program_(program), arch_(arch) {
    Names members;
    for (const Role role : {Role::in, Role::kept, Role::work, Role::out}) {
        for (size_t i = 0; i < program.buffers.size(); ++i) {
            const Buffer& buffer = program.buffers[i];
            if (buffer.role != role || buffer.tensor.empty()) continue;
            const std::string name = interface.pointer(buffer.tensor).name;
            if (role == Role::in || role == Role::out) ring_names_[i] = members.take(name);
        }
    }
}

StepNames::Place TileBuffers::place(const Held& held) {
    const Buffer& buffer = program_.buffers[held.buffer];
    const std::optional<Interface::Pointer> copied =
        buffer.tensor.empty() ? std::nullopt : std::optional(interface.pointer(buffer.tensor));
    if (copied && ring_names_.contains(held.buffer))
        return {fmt::format("ub.{}[{}]", ring_name(held.buffer), buffer.role == Role::in ? "slot" : "outSlot"),
                copied->type, copied->name};
    const std::string type = copied                            ? copied->type
                             : held.value.is_whole()           ? "int32_t"
                             : held.value->type == Type::truth ? "uint8_t"
                                                               : "float";
    const std::string floats = fmt::format("ub.{}[{}]", pool_name(buffer.role, buffer.domain), buffer.number);
    return {type == "float" ? floats : fmt::format("As<{}>({})", type, floats), type, label_of(held.value)};
}

Code TileBuffers::scalar(Expr value, const std::string& wish, const std::string& line) {
    const TileLayout& layout = program_.layout;
    if (value.is_uniform() && !value.is(Op::number)) return {"t." + interface.field(value, wish)};
    if (value.is(Op::axis)) {
        const auto outer = std::ranges::find(layout.outer, value);
        if (outer != layout.outer.end())
            return {layout.outer.size() == 1 ? "tile.outer" : fmt::format("i{}", outer - layout.outer.begin())};
        return {value == layout.line ? line : value == layout.lane ? "tile.column" : "0"};
    }
    if (value.is(Op::load)) {
        const Interface::Pointer pointer = interface.pointer(value->name);
        return {fmt::format("Read<{}>({}, {})", pointer.type, pointer.name,
                            scalar(value[0], pointer.name + " offset", line).text)};
    }
    const std::string owner = contains(wish, " ") ? wish.substr(0, wish.find(' ') + 1) : "";
    return spell(value, {"int64_t", false,
                         [&](Expr operand, const std::string& word) { return scalar(operand, owner + word, line); }});
}

std::string TileBuffers::staging(const Buffer& buffer, const std::string& first, const std::string& shape) {
    const Interface::Pointer pointer = interface.pointer(buffer.tensor);
    const std::string across = scalar(buffer.access.lane_stride, pointer.name + " step").text;
    if (buffer.access.kind == Access::Kind::transposed)
        return fmt::format("Transposed<{}>({}, {}, {}{})", pointer.type, first, shape, across,
                           buffer.role == Role::out ? ", true" : "");
    return fmt::format("Stepped<{}>({}, {}, {}, {})", pointer.type, first, shape,
                       scalar(buffer.access.line_stride, pointer.name + " stride").text, across);
}

bool TileBuffers::has_ramp() const {
    const auto is_staged = [](const Buffer& buffer) { return buffer.access.is_staged(); };
    return arch_ == npu::Arch::dav2201 &&
           (program_.has_node(Op::axis) || std::ranges::any_of(program_.buffers, is_staged));
}

std::pair<Strings, Strings> TileBuffers::members() {
    Strings declarations;
    Strings initialisers;
    const auto add = [&](const std::string& type, const std::string& name, const std::string& arguments) {
        declarations.push_back(type + " " + name);
        initialisers.push_back(fmt::format("{}(bytes, {})", name, arguments));
    };
    for (const auto& [index, name] : ring_names_) {
        const Buffer& buffer = program_.buffers[index];
        const std::string shape = "t.grid." + shape_call(buffer.domain);
        add(fmt::format("{}<{}>", buffer.access.is_staged() ? "StagedSlots" : "Slots",
                        interface.pointer(buffer.tensor).type),
            name,
            fmt::format("t.grid.{}, {}", buffer.role == Role::in ? "slots" : "outSlots",
                        buffer.access.is_staged() ? staging(buffer, "0", shape) : shape + ".Elements()"));
    }
    std::map<std::pair<Role, Domain>, size_t> counts;
    for (const Buffer& buffer : program_.buffers) {
        size_t& count = counts[{buffer.role, buffer.domain}];
        if (buffer.role == Role::work || buffer.role == Role::kept) count = std::max(count, buffer.number + 1);
    }
    for (const auto& [pool, count] : counts) {
        if (count > 0)
            add("Slots<float>", pool_name(pool.first, pool.second),
                fmt::format("{}, t.grid.{}.Elements()", count, shape_call(pool.second)));
    }
    const auto is_per_line = [](const auto& entry) { return entry.second == Domain::line; };
    if (arch_ == npu::Arch::dav2201 && std::ranges::any_of(program_.layout.domains, is_per_line))
        add("Slots<float>", "blocks", "1, t.grid.tileLines * kBlockLanes");
    if (has_ramp()) add("Ramp", "ramp", "Most(t.grid.tileLines, t.grid.pitch)");
    if (program_.layout.rank) add("Sorter", "sorter", "t.grid");
    return {declarations, initialisers};
}

}  // namespace asctune::generator
