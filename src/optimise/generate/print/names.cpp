#include "src/optimise/generate/print/names.h"

#include "src/optimise/equivalence/clause.h"

namespace asctune::generator {
namespace {

bool is_reserved(const std::string& name) {
    static const Strings kWords = words_in(
        "alignas alignof and asm auto bool break case catch char class compl concept const constexpr continue default "
        "delete do double else enum explicit export extern false float for friend goto if inline int long mutable "
        "namespace new noexcept not nullptr operator or private protected public register requires return short signed "
        "sizeof static struct switch template this throw true try typedef typename union unsigned using virtual void "
        "volatile while xor half assert errno linux unix stdin stdout stderr min max abs sqrt std op "
        "all args at begin blockDim blockIdx blocks bytes cores element end grid i in item items left line lines mask "
        "out "
        "outSlot pitch ramp row scope slot sorter steps stream t threadIdx threads tile types ub width work "
        "perLine perLane ranked tiles");
    static const std::regex kNumbered("[vi][0-9]+|k[A-Z].*");
    return std::ranges::count(kWords, name) > 0 || std::regex_match(name, kNumbered);
}

/// "weight_scale" gives "weightScale", and "x.shape[1]" "xShape1".
std::string in_camel_case(const std::string& text) {
    static const std::regex kWord("[A-Za-z0-9]+");
    std::string name;
    for (std::sregex_iterator match(text.begin(), text.end(), kWord), end; match != end; ++match) {
        std::string word = match->str();
        // Names in capitals may be macros.
        if (std::ranges::none_of(word, [](char letter) { return std::islower(letter) != 0; })) word = lower(word);
        word.front() = static_cast<char>(name.empty() ? std::tolower(word.front()) : std::toupper(word.front()));
        name += word;
    }
    return name.empty() || std::isdigit(name.front()) != 0 ? "value" + name : name;
}

}  // namespace

std::string Names::take(const std::string& wish) {
    std::string stem = in_camel_case(wish);
    if (is_reserved(stem)) stem = "the" + (static_cast<char>(std::toupper(stem.front())) + stem.substr(1));
    const char* const joint = std::isdigit(stem.back()) != 0 ? "_" : "";
    std::string name = stem;
    for (int number = 2; is_reserved(name) || !taken_.insert(name).second; ++number)
        name = fmt::format("{}{}{}", stem, stem.size() == 1 ? "_" : joint, number);
    return name;
}

std::string element_type(DType dtype) { return dtype == DType::boolean ? "uint8_t" : type_name(dtype); }

Interface::Pointer Interface::pointer(const std::string& tensor) {
    if (const auto known = std::ranges::find(pointers_, tensor, &Pointer::tensor); known != pointers_.end())
        return *known;
    const std::string name = names.take(graph_.tensor(tensor).stem());
    return pointers_.emplace_back(
        Pointer{tensor, name, static_cast<char>(std::toupper(name.front())) + name.substr(1) + "Type"});
}

std::string Interface::field(Expr uniform, const std::string& wish) {
    if (const auto known = std::ranges::find(fields_, uniform, &Field::value); known != fields_.end())
        return known->name;
    const Expr bare = uniform.is(Op::convert) ? uniform[0] : uniform;
    const bool is_attribute =
        bare.is(Op::symbol) && !contains(bare->name, ".shape[") && (bare->value == 0 || wish == "number");
    const std::array<std::string, 4> types = {"bool", integer_, "int64_t", "float"};
    return fields_
        .emplace_back(
            Field{uniform, names.take(is_attribute ? bare->name : wish), types.at(static_cast<size_t>(uniform->type))})
        .name;
}

std::string Interface::each_pointer(std::string_view pattern) const {
    Strings parts;
    for (const Pointer& pointer : pointers_)
        parts.push_back(fmt::format(fmt::runtime(pattern), pointer.name, pointer.type));
    return join(parts, ", ");
}

std::string indented(const Strings& lines, int levels) {
    std::string text;
    for (const std::string& line : lines)
        text += (line.empty() ? "" : std::string(4 * static_cast<size_t>(levels), ' ')) + line + "\n";
    return text;
}

}  // namespace asctune::generator
