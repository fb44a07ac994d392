// asctune-operator: the framework around a registered operator. The workbench starts it on a private copy.
//
//   build DIR ARCH [FLAG...]                  compiles the host code
//   describe DIR REPLY                        the definition
//   plan DIR REPLY CALLS                      what infershape and tiling make of each call in a file
//   shrink DIR REPLY CALLS                    for the first call, the plainer ones that have its key
//   explore DIR REPLY SEED                    white-box cases
//   typical DIR REPLY                         cases to time
//   run DIR CALL INPUTS OUTPUTS [BRANCHES]    one launch
#include <fmt/format.h>

#include "toolkit/operator/choice.h"
#include "toolkit/operator/kernel_build.h"
#include "toolkit/operator/launch.h"
#include "toolkit/operator/typical.h"

namespace asctune::runner {
namespace {

Json plans_of(Host& host, const Json& calls) {
    Json plans = Json::array();
    for (const Json& json : calls) {
        try {
            const Call call = host.parse(json);
            plans.push_back(host.plan_json(call, host.plan(call, INFINITY)));
        } catch (const std::runtime_error& error) {
            plans.push_back(
                {{"status", "rejected"}, {"error", {{"file", ""}, {"line", 0}, {"message", error.what()}}}});
        }
    }
    return plans;
}

Json plainer_plans(Host& host, const Json& json) {
    const Sample start = sample_of(host, host.parse(json));
    const Mutator rules(host.definition(), 0);
    Json plans = Json::array();
    for (const Call& call : simplifications(host.definition(), start.call)) {
        const Sample plainer = sample_of(host, rules.settled(call));
        const bool is_worth_a_run =
            plainer.cost.first < start.cost.first ||
            (plainer.cost.first == start.cost.first && plainer.cost.second < 0.8 * start.cost.second);
        if (plainer.plan.accepted() && plainer.plan.key == start.plan.key && is_worth_a_run)
            plans.push_back(host.plan_json(plainer.call, plainer.plan));
    }
    return plans;
}

Json answer(Host& host, const Strings& words) {
    const std::string& command = words[0];
    if (command == "describe") return describe(host.definition());
    if (command == "typical") return typical_cases(host);
    if (command == "explore") return white_box_cases(host, std::stoull(words.at(3)));
    const Json calls = Json::parse(driver::read_file(words.at(3)));
    return command == "shrink" ? plainer_plans(host, calls.at(0)) : plans_of(host, calls);
}

bool run_command(const Strings& words) {
    if (words.size() < 3) throw std::runtime_error("this program is started by asctune; see `asctune whitebox --help`");
    fs::current_path(words[1]);
    if (words[0] == "build") {
        const bool is_built = build_host(std::stoi(words[2]), {words.begin() + 3, words.end()});
        if (is_built && std::getenv("ASCTUNE_SYNTAX_DIR") != nullptr) export_kernel_syntax(load_definition());
        return is_built;
    }
    const Definition definition = load_definition();
    Host host(definition);
    if (words[0] == "run") {
        return run_call(host, host.parse(Json::parse(words[2])),
                        {words.at(3), words.at(4), words.size() > 5 ? words[5] : ""});
    }
    driver::write_file(words[2], answer(host, words).dump(-1, ' ', false, Json::error_handler_t::replace));
    return true;
}

}  // namespace
}  // namespace asctune::runner

int main(int argc, char** argv) {
    try {
        return asctune::runner::run_command({argv + 1, argv + argc}) ? 0 : 1;
    } catch (const std::exception& error) {
        fmt::print(stderr, "error: {}\n", error.what());
        return 1;
    }
}
