#include "src/cli/mcp/server.h"

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <list>

#include "src/cli/mcp/tools.h"
#include "src/support/error.h"
#include "src/support/interrupt.h"

namespace asctune {
namespace {

constexpr std::array kProtocols = {"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};
constexpr int kParseError = -32700;
constexpr int kInvalidRequest = -32600;
constexpr int kUnknownMethod = -32601;
constexpr int kInvalidParameters = -32602;

/// A failed operator is a result like any other. Only a call that could not do its job is an error.
Json tool_result(const Json& content, bool is_error) {
    return {{"content", Json::array({{{"type", "text"}, {"text", to_text(content)}}})},
            {"structuredContent", content},
            {"isError", is_error}};
}

class Server {
public:
    explicit Server(std::string version) : version_(std::move(version)) {}
    ~Server() {
        for (Call& call : calls_) call.cancelled = true;
        calls_.clear();
    }
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;

    void receive(const std::string& line) {
        calls_.remove_if(
            [](const Call& call) { return call.work.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
        if (trim(line).empty()) return;
        const Json message = Json::parse(line, nullptr, false);
        if (message.is_discarded()) return refuse({}, kParseError, "the line is not JSON");
        const Json& id = field(message, "id");
        const Json& method = field(message, "method");
        const Json& parameters = field(message, "params");
        if (!method.is_string()) return refuse(id, kInvalidRequest, "a request needs a method");
        for (Call& call : calls_) {
            if (method == "notifications/cancelled" && call.id == field(parameters, "requestId")) call.cancelled = true;
        }
        if (id.is_null()) return;
        if (method == "initialize") return answer(id, greeting(field(parameters, "protocolVersion")));
        if (method == "ping") return answer(id, Json::object());
        if (method == "tools/list") return answer(id, {{"tools", tools_json()}});
        if (method != "tools/call") return refuse(id, kUnknownMethod, "unknown method " + to_text(method));
        const Json& name = field(parameters, "name");
        if (!name.is_string() || !is_tool(name)) return refuse(id, kInvalidParameters, "unknown tool " + to_text(name));
        Call& call = calls_.emplace_back();
        call.id = id;
        call.work = std::async(std::launch::async, [this, &call, parameters] { serve(call, parameters); });
    }

    /// Lets the running calls answer, for as long as someone reads.
    void finish() {
        for (const Call& call : calls_) {
            while (call.work.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
                pollfd output{.fd = STDOUT_FILENO};
                if (interrupt_requested() || poll(&output, 1, 0) > 0) return;
            }
        }
    }

private:
    struct Call {
        Json id;
        std::atomic<bool> cancelled = false;
        std::future<void> work;
    };

    [[nodiscard]] Json greeting(const Json& wanted) const {
        const bool is_known = std::ranges::any_of(kProtocols, [&](const char* known) { return wanted == known; });
        return {{"protocolVersion", is_known ? wanted : Json(kProtocols.front())},
                {"capabilities", {{"tools", Json::object()}}},
                {"serverInfo", {{"name", "asctune"}, {"version", version_}}}};
    }

    void serve(const Call& call, const Json& parameters) {
        Json result;
        try {
            result = run_tool(call, parameters);
        } catch (const std::exception& error) {
            result = tool_result(document_json(false, {{"error", error.what()}}), true);
        }
        if (!call.cancelled) answer(call.id, result);
    }

    /// In a process of its own, which a cancellation can end and whose output cannot mix into the protocol.
    Json run_tool(const Call& call, const Json& parameters) {
        const ScratchFolder scratch;
        const fs::path file = scratch.path() / "result.json";
        const Json& given = field(parameters, "arguments");
        Strings arguments = command_for(parameters["name"], given.is_null() ? Json::object() : given, file);
        arguments.insert(arguments.begin(), fs::canonical("/proc/self/exe"));
        const Json& token = field(field(parameters, "_meta"), "progressToken");
        size_t steps = 0;
        const auto watch = [&](const std::string& output) {
            const std::string latest = trim(output).substr(trim(output).rfind('\n') + 1);
            if (!token.is_null() && !latest.empty() && !call.cancelled) {
                send({{"method", "notifications/progress"},
                      {"params",
                       {{"progressToken", token},
                        {"progress", ++steps},
                        {"message", fmt::format("{:.200}", trim(latest))}}}});
            }
            return !call.cancelled;
        };
        watch(fmt::format("asctune {}", arguments[1]));
        const Exit exit = run_command({.arguments = arguments, .watch = watch});
        if (!fs::exists(file)) throw InputError("asctune {}", exit.describe());
        Json content = compact(Json::parse(read_file(file)));
        if (parameters["name"] == "run") content["output"] = exit.describe();
        return tool_result(content, exit.code > 1);
    }

    void answer(const Json& id, const Json& result) { send({{"id", id}, {"result", result}}); }
    void refuse(const Json& id, int code, const std::string& why) {
        send({{"id", id}, {"error", {{"code", code}, {"message", why}}}});
    }
    void send(Json message) {
        message["jsonrpc"] = "2.0";
        const std::string line = to_text(message) + "\n";
        const std::scoped_lock lock(output_);
        std::fwrite(line.data(), 1, line.size(), stdout);
        std::fflush(stdout);
    }

    std::string version_;
    std::mutex output_;
    std::list<Call> calls_;
};

}  // namespace

void serve_mcp(const std::string& version) {
    // A handler, unlike SIG_IGN, is not passed on to the programs that the tools run.
    std::signal(SIGPIPE, [](int) {});
    Server server(version);
    std::string pending;
    std::array<char, 1 << 16> bytes{};
    while (!interrupt_requested()) {
        pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
        if (poll(&input, 1, 200) <= 0) continue;
        const ssize_t count = read(STDIN_FILENO, bytes.data(), bytes.size());
        if (count <= 0) {
            server.receive(pending);
            return server.finish();
        }
        pending.append(bytes.data(), count);
        for (size_t end = pending.find('\n'); end != std::string::npos; end = pending.find('\n')) {
            server.receive(pending.substr(0, end));
            pending.erase(0, end + 1);
        }
    }
}

}  // namespace asctune
