#include "src/workflows/whitebox/mapping_spec.h"

#include "src/project/cases/call.h"
#include "src/support/document/document.h"
#include "src/workflows/whitebox/guess_mapping.h"
#include "src/workflows/whitebox/mapper.h"
#include "src/workflows/whitebox/parameters.h"

namespace asctune::whitebox {
namespace {

/// "a, b" for a list.
std::string text_of(const Json& value) {
    Strings parts;
    for (const Json& item : members_of(value)) parts.push_back(attribute_of(item).argument);
    return join(parts, ", ");
}

Phrase axes_prose(const Json& axes) {
    Strings parts;
    for (const Json& axis : axes) {
        parts.push_back(axis.is_object() ? fmt::format("decompose({}, {})", text_of(field(axis, "decompose")),
                                                       text_of(field(axis, "parts")))
                                         : text_of(axis));
    }
    return verbatim("(" + join(parts, ", ") + ")");
}

Phrase shape_prose(const Json& rule) {
    if (rule.is_array()) return phrase("Its shape is {}.", "shape 为 {}。", axes_prose(rule).en);
    const Json& kind = field(rule, "rule");
    const Json& settings = settings_of(rule);
    if (!leader_of(rule).empty())
        return phrase("It has the shape of {}.", "它的 shape 与 {} 完全相同。", leader_of(rule));
    if (kind == "fixed")
        return phrase("Its shape is fixed at {}.", "shape 固定为 {}。", axes_prose(field(settings, "shape")).en);
    if (kind == "derived")
        return phrase("Its shape is {}.", "shape 由表达式 {} 推导。", text_of(field(settings, "expr")));
    if (kind == "infershape")
        return {"The operator's own infershape function gives its shape.", "shape 由算子自己的 infershape 函数给出。"};
    if (kind == "drawn") return {"Its rank and sizes are drawn at random.", "维度数和各维大小随机生成。"};
    if (kind == "optional") return shape_prose(field(settings, "shape_when_present"));
    if (kind == "decompose") {
        Json trailing = Json::array();
        for (const Json& axis : field(settings, "trailing")) trailing.push_back(field(axis, "param"));
        return phrase("Its leading axes are {0}, decomposed into {1} factors, and its last axes are {2}.",
                      "前导各维由 {0} 分解（decompose）为 {1} 个因子得到，末尾各维为 {2}。",
                      text_of(field(field(settings, "leading"), "param")),
                      settings.value("parts_expr", "ndim - len(trailing)"), axes_prose(trailing).en);
    }
    const Json& route = field(rule, "route");
    if (route.is_null()) return shape_prose(field(rule, "axes").is_array() ? rule["axes"] : Json::array());
    std::vector<Phrase> orders;
    for (const auto& [value, axes] : field(route, "orders").items()) {
        orders.push_back(phrase("where {} is {}, its axes are {}", "{} 为 {} 时各维依次为 {}", text_of(route["param"]),
                                value, axes_prose(axes).en));
    }
    return {"A route chooses its axes: " + join(orders).en + ".", "各维由路由参数选择：" + join(orders).zh + "。"};
}

class Writer {
public:
    Writer(const Design& design, Language language) : design_(design), document_(language) {}

    std::string run() {
        heading(1, text_of(field(model_, "op_name")) + " 参数映射");
        heading(2, "概述");
        say(phrase("The operator takes {} and gives {}.", "算子的输入为 {}，输出为 {}。", names("inputs"),
                   names("outputs")));
        if (mapping_.contains("guessed")) {
            say(
                {"The S2 files had no mapping, so this one was guessed from the names and kinds of their parameters. "
                 "Check it, and correct shape_mapping in the operator model.",
                 "S2 文件中没有映射，此映射是根据参数的名称和类别推测的。请核对，并在算子模型的 shape_mapping "
                 "中修正。"});
        }
        heading(2, "dtype");
        say(phrase("The case parameter {} controls the type. Its legal values are {}.",
                   "数据类型由 case 参数 {} 控制，合法取值为 {}。", text_of(field(field(mapping_, "dtype"), "param")),
                   text_of(field(field(mapping_, "dtype"), "values"))));
        add_parameters();
        add_ranks();
        add_tensors("inputs", "输入 tensor");
        add_tensors("outputs", "输出 tensor");
        add_attributes();
        add_rules();
        return to_markdown(document_);
    }

private:
    void heading(int level, const std::string& text) { document_.heading(level, verbatim(text)); }
    void say(const Phrase& text) { document_.paragraph(text); }

    [[nodiscard]] std::string names(const char* side) const {
        Json list = Json::array();
        for (const Json& tensor : model_[side]) list.push_back(tensor["name"]);
        return list.empty() ? "-" : text_of(list);
    }

    /// The tensors and attributes whose rules name one of a parameter's keys.
    [[nodiscard]] std::string controlled_by(const Parameter& parameter) const {
        static const std::regex kMember(R"(_\d+(_d\d+|_ndim)$)");
        static const std::regex kElement(R"(_v\d+$)");
        Strings names;
        for (const char* part : {"inputs", "outputs", "attrs"}) {
            for (const auto& [name, rule] : field(mapping_, part).items()) {
                const std::string text = to_text(rule);
                const auto is_named = [&](const std::string& key) {
                    const std::string pattern =
                        std::regex_replace(std::regex_replace(key, kMember, "_{i}$1"), kElement, "_v{k}");
                    return contains(text, to_text(key)) || contains(text, to_text(pattern));
                };
                if (std::ranges::any_of(parameter.keys, is_named)) names.push_back(name);
            }
        }
        return names.empty() ? document_.tr({"nothing", "（无）"}) : join(names, ", ");
    }

    void add_parameters() {
        constexpr size_t kMostKeys = 24;
        const std::array<Phrase, 4> kinds{{{"compound", "compound"},
                                           {"single key", "单 key 维度"},
                                           {"group level", "group 级维度"},
                                           {"route", "路由参数"}}};
        const std::array<Phrase, 4> meanings{
            {{"Its keys are sampled together, and each is used as it is.", "各子 key 一起采样，并直接取用。"},
             {"It is one size, and may select the path.", "它是单个尺寸，可能影响路径。"},
             {"It changes the size of a tensor, and is shared by the group's paths.",
              "它影响 tensor 大小，由组内各路径共享。"},
             {"It selects a branch, a type or an order of axes.", "它选择分支、类型或维度顺序。"}}};
        const std::vector<Parameter> parameters = parameters_of(design_.parameters);
        heading(2, "shape 构造参数");
        heading(3, "总览");
        Bullets overview;
        for (const Parameter& parameter : parameters) {
            Strings keys = parameter.keys;
            if (keys.size() > kMostKeys) keys.resize(kMostKeys), keys.emplace_back("...");
            overview.items.push_back(document_.tr(phrase("{} ({}): the case keys are {}, which control {}",
                                                         "{}（{}）：case key 为 {}，控制 {}", parameter.name,
                                                         document_.tr(kinds.at(static_cast<size_t>(parameter.kind))),
                                                         join(keys, ", "), controlled_by(parameter))));
        }
        document_.add(overview);
        heading(3, "各参数语义详解");
        for (const Parameter& parameter : parameters) {
            const Json& usual = field(field(field(mapping_, "shape_params"), parameter.name), "default");
            const Phrase absent = usual.is_null()
                                      ? Phrase{"It has no default: a case that needs it gives it.",
                                               "没有默认值：需要它的 case 必须给出。"}
                                      : phrase("A case without it takes its group's default, or else {}.",
                                               "case 未给出时取所在 group 的默认值，否则取 {}。", text_of(usual));
            document_.add(Paragraph{parameter.name, document_.tr(meanings.at(static_cast<size_t>(parameter.kind))) +
                                                        " " + document_.tr(absent)});
        }
        heading(3, "映射规则汇总");
        document_.add(
            Bullets{{document_.tr({"The keys of a compound are used as they are.", "compound 的子 key 直接取用。"}),
                     document_.tr({"Single-key and group-level values are used as they are, or decomposed.",
                                   "单 key 维度和 group 级维度直接取用，必要时分解。"}),
                     document_.tr({"A route switches the order of axes, and not their sizes.",
                                   "路由参数只切换维度顺序，不改变大小。"}),
                     document_.tr({"No value of a case is sampled again.", "case 中已有的值不会重新采样。"})}});
    }

    void add_ranks() {
        heading(2, "维度数（ndim）");
        const Json& rule = field(mapping_, "ndim");
        if (field(rule, "source") == "from_param")
            return say(phrase("The rank is the case parameter {}.", "维度数取 case 参数 {}。", text_of(rule["param"])));
        say(phrase("Where a tensor's rule leaves its rank open, it is drawn from [{}].",
                   "tensor 的规则未确定维度数时，在 [{}] 内均匀抽取。", text_of(field(rule, "range"))));
        Bullets limits;
        for (const auto& [tensor, list] : field(rule, "tensor_constraints").items()) {
            for (const Json& limit : list) {
                limits.items.push_back(document_.tr(
                    phrase("{0} has {2} to {3} axes when {1}", "{1} 时，{0} 为 {2} 到 {3} 维", tensor,
                           text_of(field(limit, "when")), text_of(field(limit, "min")), text_of(field(limit, "max")))));
            }
        }
        document_.add(limits);
    }

    void add_tensor(const Json& tensor, const Json& rule) {
        const bool is_list = field(tensor, "param_type") == "DYNAMIC";
        heading(3, text_of(tensor["name"]) + (is_list ? "（DYNAMIC）" : "（REQUIRED）"));
        if (const Json& key = field(settings_of(rule), "optional_param"); key.is_string()) {
            say(phrase("It is optional, and null unless {} is true.", "它是可选输入，{} 不为真时为 null。",
                       text_of(key)));
        }
        if (const Json& count = field(rule, "count"); count.contains("derived_from")) {
            say(phrase("It has as many tensors as {}.", "tensor count 与 {} 相同。", text_of(count["derived_from"])));
        } else if (!count.is_null()) {
            say(phrase("The case parameter {} gives its count, from {} to {}. For each member:",
                       "tensor count 由 case 参数 {} 控制，范围 [{}, {}]。对每个子 tensor：",
                       text_of(field(count, "param")), text_of(field(count, "min")), text_of(field(count, "max"))));
        }
        say(shape_prose(rule.contains("member") ? rule["member"] : rule));
        const Json& dtype = field(rule, "dtype");
        const std::string leader = dtype.is_null() ? leader_of(rule) : text_of(field(dtype, "sync_with"));
        say(dtype.is_string() ? phrase("Its type is {}.", "dtype 固定为 {}。", text_of(dtype))
            : !leader.empty() ? phrase("It has the type of {}.", "dtype 与 {} 相同。", leader)
                              : phrase("The case parameter {} gives its type.", "dtype 由 case 参数 {} 给出。",
                                       text_of(field(dtype.is_null() ? field(mapping_, "dtype") : dtype, "param"))));
        if (const Json& rank = field(tensor, "rank"); rank.contains("min")) {
            say(phrase("Its rank may be {} to {}.", "ndim 合法范围 [{}, {}]。", text_of(rank["min"]),
                       text_of(field(rank, "max"))));
        }
        Bullets constraints;
        for (const Json& constraint : field(field(tensor, "shape"), "constraints"))
            constraints.items.push_back(text_of(constraint.is_object() ? field(constraint, "type") : constraint));
        document_.add(constraints);
    }

    void add_tensors(const char* side, const std::string& title) {
        heading(2, title);
        for (const Json& tensor : model_[side]) add_tensor(tensor, field(field(mapping_, side), tensor["name"]));
    }

    void add_attributes() {
        heading(2, "属性");
        heading(3, "属性参与性判定（强制）");
        say(
            {"Only the attributes below take part in a path, or have no default. The others stay out of params, so the "
             "operator's defaults hold.",
             "只有下列属性参与路径选择或没有默认值。其余属性不写入 params，使用算子的默认值。"});
        for (const auto& [name, rule] : field(mapping_, "attrs").items()) {
            const Json& strategy = field(field(rule, "sampling"), "strategy");
            heading(3, name);
            say(phrase("It comes from the case key {} ({}). Where that is missing, the strategy is: {}.",
                       "来自 case key {}（{}）。缺失时的取值策略：{}。",
                       text_of(rule.value("elements", rule.value("param", Json(name)))), text_of(field(rule, "type")),
                       strategy.is_null() ? "default" : text_of(strategy)));
        }
        heading(3, "const input tensor 处理（强制）");
        say({"The host reads the values of a const input, so they come from the case and are never random.",
             "const input 的值会被 host 读取，因此来自 case，从不随机生成。"});
        for (const auto& [name, rule] : field(mapping_, "inputs").items()) {
            if (!rule.contains("elements")) continue;
            heading(3, "const input." + name);
            say(shape_prose(rule));
            say(phrase("Its elements are {}, in order. They are written to params[{}].",
                       "各元素依次取 {}，写入 params[{}]。", text_of(rule["elements"]), name));
        }
    }

    void add_rules() {
        heading(2, "验证规则（指导 S5_verify_mapper.py 生成）");
        document_.table(
            {{"Level", "层"}, {"Checks", "检查内容"}},
            {{"L1", document_.tr({"ranks, types, counts and relations, against this mapping",
                                  "维度数、类型、个数及相互关系符合本映射"})},
             {"L2",
              document_.tr({"names, types and ranks, against the operator model", "名称、类型和维度数符合算子模型"})},
             {"L3",
              document_.tr({"the real infershape and tiling functions accept the case, and give its outputs and key",
                            "真实的 infershape 和 tiling 函数接受该 case，且输出和 key 一致"})},
             {"L4", document_.tr({"the kernel runs on the virtual NPU, with all checks",
                                  "kernel 在虚拟 NPU 上带全部检查运行"})}});
        heading(2, "网络用例映射");
        say({"Network cases give their shapes and types directly. Nothing is sampled for them.",
             "网络用例直接给出 shape 和类型，不做采样。"});
    }

    const Design& design_;
    const Json& model_ = design_.model;
    const Json& mapping_ = model_["shape_mapping"];
    Document document_;
};

}  // namespace

std::string mapping_spec(const Design& design, Language language) { return Writer(design, language).run(); }

}  // namespace asctune::whitebox
