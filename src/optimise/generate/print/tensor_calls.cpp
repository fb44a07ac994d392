#include "src/optimise/generate/print/map_code.h"
#include "src/optimise/generate/schedule/vector_form.h"

namespace asctune::generator {

std::string call_name(Expr value, bool takes_scalar, npu::Arch arch) {
    static const std::map<Op, std::string> kNames = {
        {Op::add, "Add"},  {Op::sub, "Sub"},   {Op::mul, "Mul"},      {Op::div, "Div"},       {Op::min, "Min"},
        {Op::max, "Max"},  {Op::abs, "Abs"},   {Op::exp, "Exp"},      {Op::ln, "Ln"},         {Op::sqrt, "Sqrt"},
        {Op::both, "And"}, {Op::either, "Or"}, {Op::negation, "Not"}, {Op::select, "Select"}, {Op::lt, "LT"},
        {Op::le, "LE"},    {Op::eq, "EQ"},     {Op::ne, "NE"},        {Op::floor, "FLOOR"},   {Op::rint, "RINT"}};
    const bool on_registers = arch == npu::Arch::dav3510;
    const char* const suffix = takes_scalar ? "s" : "";
    if (value.is(Op::convert) && on_registers)
        return value.is_whole() ? "Cast<int32_t, float, kTowardsZero>" : "Cast<float, int32_t, kNearest>";
    if (value.is(Op::convert)) return value.is_whole() ? "Round<RoundMode::CAST_TRUNC>" : "Round<RoundMode::CAST_RINT>";
    const std::string& name = kNames.at(value->op);
    const std::string type = !on_registers ? "" : value[0].is_whole() ? "int32_t, " : "float, ";
    if (is_comparison(value->op)) return fmt::format("Compare{}<{}CMPMODE::{}>", suffix, type, name);
    if (value.is(Op::floor) || value.is(Op::rint))
        return fmt::format("{}<{}RoundMode::CAST_{}>", on_registers ? "Truncate" : "Round", type, name);
    return name + suffix;
}

std::string call_on_tensors(const Step& step, const TileLayout& layout, const StepNames& names) {
    const Expr value = step.nodes.front();
    Strings arguments = {names.place(step.outputs.front()).tensor};
    const auto call = [&](const std::string& name) {
        return fmt::format("{}({}, {});", name, join(arguments, ", "), names.shape);
    };
    if (value.is(Op::axis)) {
        arguments.insert(arguments.end(), {"ub.ramp", names.scalar(value).first});
        return call("CountFrom");
    }
    bool takes_scalar = false;
    for (const Expr operand : value->operands) {
        const Domain domain = layout.domains.at(operand);
        takes_scalar = domain == Domain::uniform;
        const std::string code = takes_scalar
                                     ? names.scalar(operand).first
                                     : names.place(*std::ranges::find(step.inputs, operand, &Held::value)).tensor;
        arguments.push_back(takes_scalar || domain == step.domain ? code
                            : domain == Domain::lane              ? fmt::format("PerLane({})", code)
                                                     : fmt::format("PerLine({}, ub.blocks, {})", code, names.shape));
    }
    if (!is_pinned(value)) return call(call_name(value, takes_scalar, npu::Arch::dav2201));
    if (value->type != Type::truth) return call("Expand");
    arguments.emplace_back("0.0f");
    return call("Compares<CMPMODE::NE>");
}

}  // namespace asctune::generator
