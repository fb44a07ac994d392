#include "src/optimise/generate/recognise.h"

#include "npu/abi/operands.h"

#include "src/source/constants.h"
#include "src/support/error.h"

namespace asctune {
namespace {

/// The macros that hold a whole number, in the sources or on the command line.
Strings integer_macros(const Sources& sources, const Config& config) {
    Strings macros;
    for (const Constant& constant : find_constants(sources)) {
        const Spelling& place = constant.spellings.front();
        const std::string& text = sources.at(place.file);
        const size_t start = text.rfind('\n', place.offset) + 1;
        if (constant.named && contains(text.substr(start, place.offset - start), "#define"))
            macros.push_back(constant.name);
    }
    for (const std::string& define : config.build.defines) {
        const Strings parts = split(define, "=");
        if (parts.size() == 2 &&
            (parse_number(parts[1]) || std::regex_match(parts[1], std::regex(R"(\{(numel|dim|rows).*\})"))))
            macros.push_back(parts[0]);
    }
    return macros;
}

/// Whether the kernel clamps or compares at a value that made-up data may never reach.
bool has_limit(const Observation& observation, const LaunchScope& site) {
    // Scalar code starts a search for the maximum at the largest half.
    constexpr double kStandsForInfinity = 60000;
    const auto is_limit = [](double limit) { return limit != 0 && std::abs(limit) < kStandsForInfinity; };
    const auto clamps = [](const npu::FlowStep& step) {
        const auto op = static_cast<npu::Op>(step.code);
        const bool is_choice =
            step.kind == npu::FlowStep::Kind::compare ||
            (step.kind == npu::FlowStep::Kind::compute && (op == npu::Op::min || op == npu::Op::max));
        return is_choice && step.sources.at(1).starts_with('#') &&
               std::isnormal(parse_number(step.sources[1].substr(1)).value_or(0));
    };
    return std::ranges::any_of(site.limits, is_limit) || std::ranges::any_of(observation.flow, clamps);
}

std::vector<TemplateMatch> readings_of(const Observation& observation, const LaunchScope& site) {
    if (observation.outputs.size() != 1) return {};
    std::vector<TemplateMatch> template_matches = read_elementwise(observation);
    if (has_limit(observation, site)) {
        // Only a lifted formula holds the limit, and only if the limit is not in scalar code.
        std::erase_if(template_matches, [&](const TemplateMatch& template_match) {
            return !template_match.is_lifted || !site.limits.empty();
        });
        return template_matches;
    }
    std::ranges::move(read_products(observation), std::back_inserter(template_matches));
    std::ranges::move(read_reductions(observation, site), std::back_inserter(template_matches));
    std::ranges::move(read_transposes(observation), std::back_inserter(template_matches));
    return template_matches;
}

/// Of the explained observations, which go from small to large: the smallest that are not tiny.
std::vector<size_t> worth_a_closer_look(const std::vector<Readings>& evidence) {
    constexpr size_t kMost = 6;
    constexpr uint64_t kTiny = 1024;
    std::vector<size_t> chosen;
    for (size_t i = 0; i < evidence.size() && chosen.size() < kMost; ++i) {
        if (evidence[i].template_matches.empty()) continue;
        if (!chosen.empty() && evidence[chosen.back()].observation->inputs.front().elements < kTiny) chosen.pop_back();
        chosen.push_back(i);
    }
    return chosen;
}

/// What a launch does or reads that neither its outputs on made-up data nor the host's values show.
std::optional<Phrase> hidden_part(const LaunchScope& site, const Observation& observation) {
    static const std::regex kAtomic("(Set|asc_set_|set_|asc_)?[aA]tomic(?!_?[nN]one).*");
    for (const Node* function : reachable_from(*site.launch.kernel)) {
        for (const Node* call : function->find(Node::Kind::call)) {
            if (!std::regex_match(call->name, kAtomic)) continue;
            return phrase("line {} stores atomically, and a template overwrites its output",
                          "第 {} 行使用原子写，而模板会覆盖输出", call->line);
        }
    }
    const auto is_copy_of_structure = [&](uint32_t buffer) {
        const LaunchValue copy{LaunchValue::Kind::copy, static_cast<double>(buffer)};
        return std::ranges::count(observation.notes.values, copy, [](const auto& entry) { return entry.second; }) > 0;
    };
    if (std::ranges::all_of(observation.settings, is_copy_of_structure)) return std::nullopt;
    return Phrase{"the kernel reads settings from device memory that no structure at the launch holds",
                  "kernel 从设备内存读取参数，而启动处没有对应的结构体"};
}

Case with_rows_joined(Case test_case) {
    const size_t rank =
        std::ranges::max(test_case.inputs, {}, [](const TensorSpec& input) { return input.shape.size(); }).shape.size();
    for (TensorSpec& input : test_case.inputs) {
        if (input.shape.size() == rank && rank > 2 && input.elements() > 0)
            input.shape = {input.elements() / input.shape.back(), input.shape.back()};
    }
    return test_case;
}

bool gathers(const generator::Graph& graph) {
    const auto is_gather = [](generator::Expr each) { return each.is(generator::Op::load) && each[0]->reads; };
    return !generator::find_all(roots_of(graph.stores), is_gather).empty();
}

class Recogniser {
public:
    Recogniser(const Candidate& version, Evaluator& evaluator) : version_(version), evaluator_(evaluator) {}

    Recognition run(std::span<const Case> cases, const ArgumentBindings& declared) {
        const Project& project = evaluator_.project();
        const CaseResults results = evaluator_.baseline(cases);
        const std::string kernel =
            main_launch(std::ranges::max_element(results, {}, &CaseResult::time_us)->launches).kernel;
        const Syntax& syntax = evaluator_.syntax(version_);
        if (syntax.sources().contains(kDispatchFile))
            return {.why_not = {"the project already uses it", "工程已使用模板"}};
        Strings expressions;
        for (const auto& [name, expression] : declared) expressions.push_back(expression);
        sites_ = find_sites(syntax, kernel, expressions, integer_macros(syntax.sources(), project.config));
        if (sites_.empty()) {
            return {.why_not = phrase("no statement of the project launches {} with <<<>>>",
                                      "工程中没有用 <<<>>> 启动 {} 的独立语句", kernel)};
        }
        for (size_t i = 0; i < cases.size(); ++i) {
            if (auto observation = observation_of(cases[i], results[i], kernel))
                observations_.push_back(std::move(*observation));
        }
        std::erase_if(observations_,
                      [](const Observation& each) { return each.outputs.empty() || each.inputs.empty(); });
        if (observations_.empty())
            return {.why_not = {"templates take tensors to tensors", "模板只支持由若干输入得到若干输出的算子"}};
        std::ranges::stable_sort(observations_, {},
                                 [](const Observation& each) { return each.inputs.front().elements; });
        trace_golden();
        if (const std::string error = add_notes(syntax.sources()); !error.empty())
            return {.why_not = phrase("its launch could not be probed: {}", "无法探测其启动：{}", first_error(error))};
        Recognition recognition = bind_all(gather_evidence(), declared, syntax);
        for (const Form form : {Form::as_given, Form::rows_joined, Form::tables_open}) {
            if (!recognition.template_name().empty() || traces_.empty()) break;
            const Recognition traced = bind_all(traced_evidence(form), declared, syntax);
            if (form == Form::as_given || !traced.template_name().empty()) recognition = traced;
        }
        const std::string obstacle = traces_.empty() ? "" : traces_.back().obstacle;
        if (recognition.template_name().empty() && !obstacle.empty())
            recognition.why_not = join({recognition.why_not, phrase("the golden function gives no graph ({})",
                                                                    "golden 函数无法转为计算图（{}）", obstacle)});
        return recognition;
    }

private:
    /// The forms of a golden function's graph, which need ever less of what the host knows.
    enum class Form : uint8_t { as_given, rows_joined, tables_open };

    /// Traces each observed case as it is, and then with the leading dimensions of its inputs as one, since a host
    /// often knows only their product.
    void trace_golden() {
        const Project& project = evaluator_.project();
        if (project.config.check.golden.empty() || observations_.front().test_case->inputs.empty()) return;
        std::vector<Case> cases;
        for (const Observation& observation : observations_) cases.push_back(*observation.test_case);
        for (const Observation& observation : observations_) cases.push_back(with_rows_joined(*observation.test_case));
        const nlohmann::json function = {{"golden", project.snapshot.root / project.config.check.golden},
                                         {"functions", {"golden"}},
                                         {"inputs", nullptr},
                                         {"outputs", Strings()},
                                         {"parameters", Strings()}};
        try {
            traces_ = generator::trace_function(function, cases, false);
        } catch (const InputError& error) {
            traces_.assign(cases.size(), {.obstacle = first_line(error.what())});
        }
        // Made-up indices would lead out of their tensors.
        for (size_t i = 0; i < observations_.size(); ++i) {
            if (gathers(traces_[i].graph))
                std::erase_if(observations_[i].request.inputs,
                              [](const auto& input) { return !is_float(input.second); });
        }
    }

    std::vector<Readings> traced_evidence(Form form) {
        std::vector<Readings> evidence(observations_.size());
        parallel_for(evidence.size(), evaluator_.jobs(), [&](size_t i) {
            if (observations_[i].notes.site < sites_.size())
                evidence[i] = {
                    &observations_[i],
                    read_as_traced(observations_[i], traces_[i + (form == Form::rows_joined ? evidence.size() : 0)],
                                   form == Form::tables_open)};
        });
        return evidence;
    }

    std::string add_notes(const Sources& sources) {
        std::string error;
        for (const bool plain : {false, true}) {
            noting_ = with_notes(sites_, sources, plain);
            noting_.insert(version_.begin(), version_.end());
            error = probe(observations_.front(), 0, noting_, evaluator_);
            if (error.empty()) break;
        }
        return error;
    }

    std::vector<Readings> gather_evidence() {
        std::vector<Readings> evidence(observations_.size());
        const auto read = [&](size_t i) {
            const Observation& observation = observations_[i];
            if (observation.notes.site < sites_.size())
                evidence[i] = {&observation, readings_of(observation, sites_[observation.notes.site])};
        };
        parallel_for(evidence.size(), evaluator_.jobs(), [&](size_t i) {
            if (i == 0 || probe(observations_[i], 0, noting_, evaluator_).empty()) read(i);
        });
        const std::vector<size_t> doubtful = worth_a_closer_look(evidence);
        parallel_for(doubtful.size(), evaluator_.jobs(), [&](size_t i) {
            // Outputs alone show an epsilon only on tiny inputs, and a saturation only on large ones. In a lifted
            // formula, any other data shows a scalar that the kernel has computed from its input.
            const bool is_lifted = evidence[doubtful[i]].template_matches.front().is_lifted;
            for (const int32_t exponent : is_lifted ? std::vector{-1} : std::vector{-9, 2})
                probe(observations_[doubtful[i]], exponent, noting_, evaluator_);
            read(doubtful[i]);
        });
        const bool is_refuted =
            std::ranges::any_of(doubtful, [&](size_t i) { return evidence[i].template_matches.empty(); });
        return is_refuted ? std::vector<Readings>() : evidence;
    }

    Recognition bind_all(const std::vector<Readings>& evidence, const ArgumentBindings& declared,
                         const Syntax& syntax) {
        Recognition recognition{sites_};
        for (size_t site = 0; site < sites_.size(); ++site) {
            std::vector<Readings> own;
            std::ranges::copy_if(evidence, std::back_inserter(own), [&](const Readings& each) {
                return each.observation != nullptr && each.observation->notes.site == site;
            });
            const std::optional<Phrase> hidden =
                own.empty() ? std::nullopt : hidden_part(sites_[site], *own.front().observation);
            recognition.dispatches.push_back(hidden ? Dispatch{.why_not = *hidden}
                                                    : bind_branches({sites_[site], declared, syntax}, own));
            if (!own.empty() || site == 0) recognition.why_not = recognition.dispatches.back().why_not;
        }
        return recognition;
    }

    const Candidate& version_;
    Evaluator& evaluator_;
    std::vector<LaunchScope> sites_;
    std::vector<Observation> observations_;
    std::vector<generator::Trace> traces_;
    Candidate noting_;
};

}  // namespace

Recognition recognise(const Candidate& version, std::span<const Case> cases, const ArgumentBindings& declared,
                      Evaluator& evaluator) {
    return Recogniser(version, evaluator).run(cases, declared);
}

std::optional<std::string> difference_on_probes(const Candidate& candidate, const Case& test_case,
                                                Evaluator& evaluator) {
    constexpr size_t kMostKernels = 3;
    const CaseResult result = evaluator.baseline({&test_case, 1}).front();
    std::set<std::string> kernels;
    for (const Launch& launch : result.launches) {
        if (kernels.size() == kMostKernels || !kernels.insert(launch.kernel).second) continue;
        Observation before = observation_of(test_case, result, launch.kernel).value_or(Observation{});
        Observation after = before;
        if (before.inputs.empty() || !probe(before, 0, {}, evaluator).empty()) continue;
        if (!probe(after, 0, candidate, evaluator).empty()) return "it fails on made-up data, which the baseline takes";
        for (const Tensor& output : before.outputs) {
            const std::vector<double>& expected = before.samples.at(output.buffer).front().values;
            if (!deviation(
                    after.samples.at(output.buffer).front().values, [&](size_t i) { return expected[i]; }, output.type))
                return fmt::format("on made-up data, it and the baseline write different values to allocation {}",
                                   output.buffer);
        }
    }
    return std::nullopt;
}

bool is_repeatable_on_probes(const Case& test_case, Evaluator& evaluator) {
    const CaseResult result = evaluator.baseline({&test_case, 1}).front();
    auto observation = observation_of(test_case, result, main_launch(result.launches).kernel);
    // A file that nothing includes makes a candidate that runs anew, and is otherwise the baseline.
    return observation && !observation->inputs.empty() && probe(*observation, 0, {}, evaluator).empty() &&
           !difference_on_probes({{"asctune_again.h", ""}}, test_case, evaluator);
}

}  // namespace asctune
