#include "src/restructure/common/events.h"

#include <regex>

namespace asctune {

std::string event_of(const Operation& operation) {
    static const std::regex kEvent(R"(\b(MTE2|MTE3|V|S)_(MTE2|MTE3|V|S)\b)");
    if (!operation.is_flag() && !operation.name.ends_with("EventID")) return "";
    for (size_t i = operation.path.size(); i > 0; --i) {
        const Node& statement = *operation.path[i - 1];
        if (statement.kind == Node::Kind::block || statement.kind == Node::Kind::branch || statement.is_loop())
            continue;
        std::cmatch match;
        if (std::regex_search(statement.text.begin(), statement.text.end(), match, kEvent)) return match.str();
    }
    return "";
}

bool has_pipe(const Trace& trace) { return std::ranges::count(trace.operations, "InitBuffer", &Operation::name) > 0; }

std::string spare_event_id(const Trace& trace, const std::string& event) {
    // The vendor reserves the ids above this one.
    constexpr int64_t kLastId = 5;
    if (has_pipe(trace)) return fmt::format("GetTPipePtr()->FetchEventID($HardEvent::{})", event);
    int64_t id = 0;
    for (const Operation& flag : trace.operations) {
        if (flag.is_flag() && event_of(flag) == event)
            id = std::max(id, flag.arguments.at(0).number.number().value_or(kLastId - 1) + 1);
    }
    need(id <= kLastId, phrase("no id is free for {}", "{} 没有空闲的事件号", event));
    return fmt::format("EVENT_ID{}", id);
}

std::string flag_line(std::string_view call, const std::string& event, const std::string& id) {
    return fmt::format("${}<$HardEvent::{}>({});", call, event, id);
}

Strings flag_pair(const std::string& event, const std::string& id) {
    return {flag_line("SetFlag", event, id), flag_line("WaitFlag", event, id)};
}

}  // namespace asctune
