#include "toolkit/runtime/graphs.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>
#include <vector>

#include "toolkit/runtime/call.h"
#include "toolkit/runtime/process.h"

namespace asctune::runtime {
namespace {

struct Graph {
    static Failure invalid() { return {ACL_ERROR_INVALID_PARAM, "the graph was never captured, or is destroyed"}; }

    struct Node {
        std::string name;
        size_t lane;
        std::function<void(aclrtStream)> run;
    };
    /// For each lane, how many of the graph's first nodes hold all of that lane's work that is known to have ended.
    using Known = std::map<size_t, size_t>;

    aclmdlRI handle = nullptr;
    aclmdlRICaptureMode mode = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;
    std::thread::id thread = std::this_thread::get_id();
    std::vector<Node> nodes;
    std::vector<Known> lanes;  ///< One for each captured stream, the first for the one that began the capture.
    std::map<const void*, Known> events;
    std::vector<aclrtStream> own_streams;  ///< For the lanes after the first, as the captured ones may be gone.
};

struct Lane {
    std::shared_ptr<Graph> graph;
    size_t index;
};

struct Captures {
    std::recursive_mutex mutex;
    std::map<aclrtStream, Lane> lanes;
};

/// Never destroyed, as the program's static objects may use streams.
Captures& captures() {
    static auto* const kCaptures = new Captures;
    return *kCaptures;
}

thread_local aclmdlRICaptureMode thread_mode = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;

void begin_capture(aclrtStream stream, aclmdlRICaptureMode mode) {
    const std::scoped_lock lock(captures().mutex);
    require(stream != nullptr, "the default stream cannot be captured", ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
    context_of(stream);
    require(!is_captured(stream), "the stream is already being captured", ACL_ERROR_RT_STREAM_CAPTURED);
    const auto graph = std::make_shared<Graph>(Graph{.mode = mode, .lanes = {{}}});
    graph->handle = Handles<Graph>::all().add(graph);
    captures().lanes[stream] = {graph, 0};
}

aclmdlRI end_capture(aclrtStream stream, const npu::Site* site) {
    const std::scoped_lock lock(captures().mutex);
    require(is_captured(stream) && captures().lanes.at(stream).index == 0, "no capture began on this stream",
            ACL_ERROR_RT_STREAM_NOT_CAPTURED);
    const std::shared_ptr<Graph> graph = captures().lanes.at(stream).graph;
    std::erase_if(captures().lanes, [&](const auto& entry) { return entry.second.graph == graph; });
    for (size_t lane = 1; lane < graph->lanes.size(); ++lane) {
        if (graph->lanes[0][lane] >= graph->lanes[lane][lane]) continue;
        Handles<Graph>::all().remove(graph->handle);
        refuse(ACL_ERROR_RT_STREAM_UNJOINED, site, "the capture ends before it has waited for all of its streams",
               "record an event at the end of each other stream, and make the first stream wait for it");
    }
    graph->own_streams.resize(graph->lanes.size() - 1);
    for (aclrtStream& own : graph->own_streams) aclrtCreateStream(&own);
    return graph->handle;
}

}  // namespace

bool is_captured(aclrtStream stream) {
    const std::scoped_lock lock(captures().mutex);
    return captures().lanes.contains(stream);
}

bool capture(aclrtStream stream, std::string name, std::function<void(aclrtStream)> task) {
    const std::scoped_lock lock(captures().mutex);
    if (!is_captured(stream)) return false;
    const auto& [graph, lane] = captures().lanes.at(stream);
    graph->nodes.push_back({std::move(name), lane, std::move(task)});
    graph->lanes[lane][lane] = graph->nodes.size();
    return true;
}

void note_record(const void* event, aclrtStream stream) {
    const std::scoped_lock lock(captures().mutex);
    if (!is_captured(stream)) return;
    const auto& [graph, lane] = captures().lanes.at(stream);
    Graph::Known& known = graph->events[event] = graph->lanes[lane];
    known[lane] = graph->nodes.size() + 1;
}

void note_wait(const void* event, aclrtStream stream) {
    const std::scoped_lock lock(captures().mutex);
    auto& lanes = captures().lanes;
    const auto recorder =
        std::ranges::find_if(lanes, [&](const auto& entry) { return entry.second.graph->events.contains(event); });
    if (recorder == lanes.end()) return;
    const std::shared_ptr<Graph> graph = recorder->second.graph;
    if (lanes.try_emplace(stream, Lane{graph, graph->lanes.size()}).second) graph->lanes.emplace_back();
    require(lanes.at(stream).graph == graph, "the event belongs to another capture", ACL_ERROR_RT_STREAM_CAPTURED);
    Graph::Known& known = graph->lanes[lanes.at(stream).index];
    for (const auto& [lane, nodes] : graph->events.at(event)) known[lane] = std::max(known[lane], nodes);
}

void require_not_captured(aclrtStream stream, const npu::Site* site) {
    if (!is_captured(stream)) return;
    refuse(ACL_ERROR_RT_STREAM_CAPTURED, site, "the host waits for a stream that is being captured",
           "move the wait, or the read of a result, out of the capture");
}

void require_no_strict_capture(const char* call, const npu::Site* site) {
    const std::scoped_lock lock(captures().mutex);
    for (const auto& [stream, lane] : captures().lanes) {
        const Graph& graph = *lane.graph;
        const aclmdlRICaptureMode mode = std::max(graph.mode, thread_mode);
        if (mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED) continue;
        if (mode == ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL && graph.thread != std::this_thread::get_id()) continue;
        refuse(ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT, site, fmt::format("{} is called during a capture", call),
               "call it before the capture, or use its asynchronous form, or the relaxed mode of capture");
    }
}

}  // namespace asctune::runtime

using namespace asctune::runtime;

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode) {
    return acl_call([&](auto) { begin_capture(stream, mode); });
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus* status, aclmdlRI* modelRI) {
    return acl_call([&](auto) {
        const std::scoped_lock lock(captures().mutex);
        const bool active = is_captured(stream);
        if (status != nullptr) *status = active ? ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE : ACL_MODEL_RI_CAPTURE_STATUS_NONE;
        if (modelRI != nullptr) *modelRI = active ? captures().lanes.at(stream).graph->handle : nullptr;
    });
}

aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode* mode) {
    return acl_call([&](auto) { std::swap(output(mode), thread_mode); });
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* modelRI) {
    return acl_call([&](const asctune::npu::Site* site) { output(modelRI) = end_capture(stream, site); });
}

aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream) {
    return acl_call([&](auto) {
        const std::shared_ptr<Graph> graph = Handles<Graph>::all().at(modelRI);
        context_of(stream);
        require(!is_captured(stream), "a graph cannot be replayed into a capture", ACL_ERROR_RT_STREAM_CAPTURED);
        require(graph->own_streams.size() + 1 == graph->lanes.size(), "the capture has not ended");
        for (const Graph::Node& node : graph->nodes)
            node.run(node.lane == 0 ? stream : graph->own_streams[node.lane - 1]);
    });
}

aclError aclmdlRIDebugJsonPrint(aclmdlRI modelRI, const char* path, uint32_t /*flags*/) {
    return acl_call([&](auto) {
        nlohmann::json tasks = nlohmann::json::array();
        for (const Graph::Node& node : Handles<Graph>::all().at(modelRI)->nodes)
            tasks.push_back({{"name", node.name}, {"stream", node.lane}});
        require(path != nullptr && std::ofstream(path) << tasks.dump(2) << '\n', "the file cannot be written",
                ACL_ERROR_INVALID_FILE);
    });
}

aclError aclmdlRIDestroy(aclmdlRI modelRI) {
    return acl_call([&](auto) {
        // A task may own memory that takes locks when it is freed, so the graph ends outside the registry's.
        const std::shared_ptr<Graph> graph = Handles<Graph>::all().at(modelRI);
        Handles<Graph>::all().remove(modelRI);
        for (aclrtStream stream : graph->own_streams) aclrtDestroyStreamForce(stream);
    });
}
