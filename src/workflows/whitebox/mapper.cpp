#include "src/workflows/whitebox/mapper.h"

#include <numeric>
#include <random>

#include "src/project/cases/call.h"
#include "src/support/error.h"
#include "src/support/text.h"
#include "src/workflows/whitebox/expression.h"

namespace asctune::whitebox {
namespace {

constexpr uint64_t kSeed = 42;
constexpr int64_t kLargestSize = int64_t{1} << 40;

class Mapper {
public:
    Mapper(const Json& mapping, Json item, std::mt19937_64& random)
        : mapping_(mapping), params_(std::move(item)), random_(random) {}

    Json run(const std::string& id) {
        for (const auto& [name, declared] : field(mapping_, "shape_params").items()) {
            const Json& of_group = field(field(declared, "group_defaults"), params_.value("_group", ""));
            const Json& usual = of_group.is_null() ? field(declared, "default") : of_group;
            if (!params_.contains(name) && !usual.is_null()) params_[name] = usual;
        }
        Json inputs = Json::object();
        Json outputs = Json::object();
        for (const auto& [name, rule] : field(mapping_, "inputs").items()) inputs[name] = input(name);
        for (const auto& [name, rule] : field(mapping_, "attrs").items()) add_attribute(name, rule);
        for (const auto& [name, rule] : field(mapping_, "outputs").items()) outputs[name] = argument(name, rule);
        for (const auto& [name, rule] : field(mapping_, "inputs").items()) {
            if (rule.contains("elements") && !inputs[name].is_null())
                params_[name] = elements(rule["elements"], inputs[name].at("shape"));
        }
        return {{"id", id}, {"params", params_}, {"tensors", {{"inputs", inputs}, {"outputs", outputs}}}};
    }

private:
    int64_t draw(int64_t least, int64_t most) {
        if (least > most) throw InputError("the range from {} to {} is empty", least, most);
        return least + static_cast<int64_t>(random_() % (most - least + 1));
    }

    /// In the keys of a list's member, `{i}` is its number.
    [[nodiscard]] const Json& param(const Json& key) const {
        const std::string name = replace_all(key, "{i}", std::to_string(member_));
        if (!params_.contains(name)) throw InputError("it has no `{}`, and the mapping gives that no default", name);
        return params_[name];
    }

    /// A number, the key of one, or a list of those to multiply.
    [[nodiscard]] int64_t size(const Json& stated) const {
        double product = 1;
        for (const Json& factor : members_of(stated))
            product *= (factor.is_string() ? param(factor) : factor).get<double>();
        if (product < 0 || product > kLargestSize) throw InputError("{} gives the size {}", to_text(stated), product);
        return static_cast<int64_t>(product);
    }

    int64_t rank(const std::string& tensor) {
        const Json& rule = field(mapping_, "ndim");
        if (field(rule, "source") == "from_param") return std::min(size(rule.at("param")), kMostAxes + 1);
        const auto [least, most] = rank_range(mapping_, tensor, params_);
        return draw(least, most);
    }

    [[nodiscard]] Json names(const Json& more = Json::object()) const {
        Json all = params_;
        for (const auto& [name, tensor] : mapped_.items()) {
            all[name] = tensor;
            if (tensor.is_object()) all[name + "_ndim"] = tensor["shape"].size();
        }
        all.update(more);
        return all;
    }

    Shape decomposed(const std::string& name, const Json& rule) {
        Shape trailing;
        for (const Json& axis : field(rule, "trailing")) trailing.push_back(size(axis.at("param")));
        if (const Json& other = field(rule, "align_trailing_with"); other.is_string()) {
            const Shape aligned = input(other).at("shape");
            trailing.assign(aligned.end() - std::min(std::ssize(aligned), std::max<int64_t>(std::ssize(trailing), 1)),
                            aligned.end());
        }
        const Json& leading = field(rule, "leading");
        const int64_t ndim = rank(name);
        if (leading.is_null() || field(leading, "strategy") == "none") return trailing;
        const int64_t parts =
            evaluate(rule.value("parts_expr", "ndim - len(trailing)"), names({{"ndim", ndim}, {"trailing", trailing}}));
        const int64_t product = size(leading.at("param"));
        // No factor may be lost, so a rank that leaves no room for them grows by one.
        Shape shape = decompose(product, std::clamp<int64_t>(parts, product == 1 ? 0 : 1, kMostAxes + 1));
        shape.insert(shape.end(), trailing.begin(), trailing.end());
        return shape;
    }

    [[nodiscard]] Shape listed(const Json& rule) const {
        const Json* axes = &field(rule, "axes");
        if (const Json& route = field(rule, "route"); !route.is_null()) {
            const std::string value = attribute_of(param(route.at("param"))).argument;
            if (!route.at("orders").contains(value))
                throw InputError("the route {} has no order for {}", to_text(route["param"]), value);
            axes = &route["orders"][value];
        }
        Shape shape;
        for (const Json& axis : *axes) {
            const Shape part = axis.is_object() ? decompose(size(axis.at("decompose")),
                                                            std::min(size(axis.at("parts")), kMostAxes + 1))
                                                : Shape{size(axis)};
            shape.insert(shape.end(), part.begin(), part.end());
        }
        return shape;
    }

    Shape drawn(const std::string& name) {
        constexpr double kMostElements = 1e7;
        Shape shape(rank(name));
        const double least = std::exp2(shape.size());
        const auto root = static_cast<int64_t>(std::pow(static_cast<double>(draw(std::llround(least), kMostElements)),
                                                        1 / std::max(1.0, std::log2(least))));
        std::ranges::generate(shape, [&] { return draw(std::max<int64_t>(2, root / 5), 5 * root); });
        while (std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies()) > kMostElements)
            *std::ranges::max_element(shape) /= 2;
        return shape;
    }

    Json shape_by(const std::string& name, const Json& rule) {
        if (rule.is_array()) return listed({{"axes", rule}});
        const std::string kind = rule.at("rule");
        const Json& settings = settings_of(rule);
        if (kind == "decompose") return decomposed(name, settings);
        if (kind == "axes") return listed(rule);
        if (kind == "fixed") return listed({{"axes", settings.at("shape")}});
        if (kind == "drawn") return drawn(name);
        if (kind == "derived") return evaluate(settings.at("expr"), names()).get<Shape>();
        if (kind == "optional") return shape_by(name, settings.at("shape_when_present"));
        if (kind == "sync_with" || kind == "same_as") return members_of(input(leader_of(rule))).at(0).at("shape");
        if (kind == "infershape") return {};
        throw InputError(
            "{} has the rule `{}`; there are decompose, axes, fixed, drawn, optional, list, sync_with, same_as, "
            "derived and infershape",
            name, kind);
    }

    Json dtype_by(const Json& rule) {
        Json stated = field(rule, "dtype");
        for (const char* key : {"dtype", "dtype_override"})
            stated = stated.is_null() ? field(settings_of(rule), key) : stated;
        if (stated.is_null() && !leader_of(rule).empty()) stated = {{"sync_with", leader_of(rule)}};
        if (stated.contains("sync_with") && !input(stated["sync_with"]).empty())
            return members_of(input(stated["sync_with"]))[0]["dtype"];
        if (!stated.is_string())
            stated = param(stated.contains("param") ? stated["param"] : mapping_.at("dtype").at("param"));
        return stated.get<std::string>().starts_with("DT_") ? Json(standard_dtype(stated)) : stated;
    }

    int64_t count_by(const Json& count) {
        if (params_.contains(count.value("param", ""))) return std::min(size(count["param"]), kMostMembers + 1);
        if (count.contains("derived_from")) return std::ssize(members_of(input(count["derived_from"])));
        return draw(count.value("min", 1), field(count, "max").is_number()
                                               ? std::min(count["max"].get<int64_t>(), kMostMembers)
                                               : kMostMembers);
    }

    Json argument(const std::string& name, const Json& rule) {
        const Json& switch_key = field(settings_of(rule), "optional_param");
        if (switch_key.is_string() && !is_true(field(params_, switch_key))) return {};
        if (!leader_of(rule).empty()) {
            Json copy = input(leader_of(rule));
            if (copy.is_object()) copy["dtype"] = dtype_by(rule);
            for (size_t index = 0; copy.is_array() && index < copy.size(); ++index)
                copy[index]["dtype"] = dtype_by(rule);
            return copy;
        }
        if (rule.at("rule") != "list") return {{"shape", shape_by(name, rule)}, {"dtype", dtype_by(rule)}};
        Json members = Json::array();
        for (const int64_t count = count_by(rule.at("count")); std::ssize(members) < count;) {
            member_ = members.size();
            const bool repeats = member_ > 0 && field(rule, "same_shape") == true;
            members.push_back(repeats ? members[0]
                                      : Json{{"shape", shape_by(name, rule.at("member"))}, {"dtype", dtype_by(rule)}});
        }
        return members;
    }

    /// Each is mapped once, when it is first needed.
    Json input(const std::string& name) {
        if (mapped_.contains(name)) return mapped_[name];
        if (!mapping_["inputs"].contains(name))
            throw InputError("the mapping refers to `{}`, which is not an input", name);
        if (!started_.insert(name).second) throw InputError("the rules for `{}` refer to each other in a circle", name);
        Json tensor = argument(name, mapping_["inputs"][name]);
        return mapped_[name] = std::move(tensor);
    }

    /// Keys and numbers, or one key in which `{k}` counts for as long as the case has it.
    [[nodiscard]] Json values(const Json& keys) const {
        Json list = Json::array();
        const auto key_at = [&](size_t index) { return replace_all(keys, "{k}", std::to_string(index)); };
        while (keys.is_string() && key_at(0) != key_at(1) && params_.contains(key_at(list.size())))
            list.push_back(params_[key_at(list.size())]);
        for (const Json& key : keys.is_array() ? keys : Json()) list.push_back(key.is_string() ? param(key) : key);
        return list;
    }

    [[nodiscard]] Json elements(const Json& keys, const Shape& shape) const {
        Json list = values(keys);
        if (std::ssize(list) != TensorSpec{shape}.elements())
            throw InputError("{} gives {} values for the shape {}", to_text(keys), list.size(), to_text(shape));
        return list;
    }

    Json sampled(const Json& rule) {
        constexpr int64_t kSteps = 1 << 30;
        const Json& sampling = field(rule, "sampling");
        const Json& strategy = field(sampling, "strategy");
        if (strategy == "choice") return sampling.at("values").at(draw(0, std::ssize(sampling["values"]) - 1));
        if (strategy != "uniform" && strategy != "log_uniform")
            return rule.contains("default") ? rule["default"] : field(sampling, "default");
        const std::array<double, 2> range = sampling.at("range");
        const double share = static_cast<double>(draw(0, kSteps)) / kSteps;
        const double value = strategy == "uniform" ? std::lerp(range[0], range[1], share)
                                                   : range[0] * std::pow(range[1] / range[0], share);
        return field(rule, "type") == "int" ? Json(std::llround(value)) : Json(value);
    }

    void add_attribute(const std::string& name, const Json& rule) {
        const std::string key = rule.value("param", name);
        Json value = rule.contains("elements") ? values(rule["elements"])
                     : params_.contains(key)   ? params_[key]
                                               : sampled(rule);
        if (field(rule, "type") == "bool" && value.is_number()) value = value != 0;
        if (!value.is_null()) params_[name] = value;
    }

    const Json& mapping_;
    Json params_;
    std::mt19937_64& random_;
    Json mapped_ = Json::object();
    std::set<std::string> started_;
    size_t member_ = 0;
};

}  // namespace

Shape decompose(int64_t product, int64_t parts) {
    Shape buckets(parts, std::min<int64_t>(product, 1));
    Shape primes;
    for (int64_t factor = 2; product > 1; ++factor) {
        if (factor * factor > product) factor = product;
        for (; product % factor == 0; product /= factor) primes.push_back(factor);
    }
    for (; parts > 0 && !primes.empty(); primes.pop_back()) *std::ranges::min_element(buckets) *= primes.back();
    std::ranges::sort(buckets);
    return buckets;
}

Json map_cases(const Json& mapping, const Json& cases) {
    std::mt19937_64 random(kSeed);
    Json mapped = Json::array();
    for (const Json& item : cases) {
        const std::string id = fmt::format("case{:05}", mapped.size());
        try {
            mapped.push_back(Mapper(mapping, item, random).run(id));
        } catch (const std::exception& error) {
            throw InputError("shape_mapping cannot map {}, {}: {}", id, to_text(item), error.what());
        }
    }
    return mapped;
}

const Json& settings_of(const Json& rule) {
    const Json& nested = field(rule, field(rule, "rule").is_string() ? rule["rule"].get<std::string>() : "");
    return nested.is_object() ? nested : rule;
}

std::string leader_of(const Json& rule) {
    const Json& kind = field(rule, "rule");
    if (kind != "sync_with" && kind != "same_as") return "";
    for (const char* key : {"sync_with", "same_as", "target", "input", "source"}) {
        if (field(settings_of(rule), key).is_string()) return settings_of(rule)[key];
    }
    throw InputError("the rule {} names no input", to_text(rule));
}

std::string standard_dtype(const Json& name) {
    const std::string text = attribute_of(name).argument;
    const auto type = parse_dtype(text);
    return type ? std::string(npu::name_of(*type)) : replace_all(lower(text), "dt_", "");
}

std::pair<int64_t, int64_t> rank_range(const Json& mapping, const std::string& tensor, const Json& params) {
    const Json& rule = field(mapping, "ndim");
    std::pair<int64_t, int64_t> range = field(rule, "range").is_array()
                                            ? rule["range"].get<std::pair<int64_t, int64_t>>()
                                            : std::pair<int64_t, int64_t>(0, kMostAxes);
    for (const Json& limit : field(field(rule, "tensor_constraints"), tensor)) {
        if (!is_true(evaluate(limit.value("when", "True"), params))) continue;
        range = {std::max(range.first, limit.value("min", range.first)),
                 std::min(range.second, limit.value("max", range.second))};
    }
    return {std::max<int64_t>(range.first, 0), std::min(range.second, kMostAxes)};
}

}  // namespace asctune::whitebox
