#include "src/workflows/tune/trace.h"

#include <set>

#include "src/workflows/tune/json.h"

namespace asctune {
namespace {

/// Written directly, as a trace can have millions of events.
class TraceWriter {
public:
    void add(const Launch& launch) {
        if (launch.start_us > 0 || launch.rank != rank_) start_us_ = launch.start_us;
        rank_ = launch.rank;
        add_slice({card(), card_name() + "launches (modelled)", 0, "kernel"}, 0, launch.task_us,
                  R"("name":)" + to_text(launch.kernel));
        for (const npu::Activity& activity : launch.activities) {
            const std::string name(npu::name_of(activity.kind));
            const bool is_link = activity.peer >= 0;
            add_slice({card(), "", is_link ? 10U + activity.peer : static_cast<uint32_t>(activity.kind),
                       is_link ? fmt::format("link to card {}", activity.peer) : name},
                      activity.start_us, activity.end_us, R"("name":)" + to_text(name));
        }
        Strings labels;
        for (const npu::LineCost& line : launch.lines) {
            labels.push_back(fmt::format(R"("name":{},"args":{{"source":{}}})", to_text(line.instruction),
                                         to_text(fmt::format("{}:{}", line.where.file, line.where.line))));
        }
        for (const npu::Span& span : launch.spans)
            add(span, span.line_index < labels.size() ? labels[span.line_index] : R"("name":"")");
        start_us_ += launch.task_us;
    }

    [[nodiscard]] std::string text() const {
        return fmt::format("{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{}\n]}}\n", fmt::join(events_, ",\n"));
    }

private:
    struct Track {
        uint32_t process;
        std::string process_name;
        uint32_t lane;
        std::string_view name;
    };

    /// The number of the card's own process. Those of its cores follow.
    [[nodiscard]] uint32_t card() const { return 1000 * std::max(rank_, 0); }
    [[nodiscard]] std::string card_name() const { return rank_ < 0 ? "" : fmt::format("card {} ", rank_); }

    void add(const npu::Span& span, const std::string& label) {
        add_slice({card() + span.core + 1, fmt::format("{}core {}", card_name(), span.core),
                   static_cast<uint32_t>(span.pipe), npu::name_of(span.pipe)},
                  span.start_us, span.end_us, label);
    }

    void add_slice(const Track& track, double start_us, double end_us, const std::string& label) {
        const uint32_t thread = track.process * 100 + track.lane;
        if (named_.insert(thread).second) {
            if (!track.process_name.empty())
                events_.push_back(name_event("process", track.process, thread, track.process_name));
            events_.push_back(name_event("thread", track.process, thread, track.name));
        }
        // Both ends are rounded first, so that slices that touch do not come to overlap.
        const auto rounded = [&](double us) { return std::round((start_us_ + us) * 1e3) / 1e3; };
        events_.push_back(fmt::format(R"({{"ph":"X","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f},{}}})", track.process,
                                      thread, rounded(start_us), rounded(end_us) - rounded(start_us), label));
    }

    static std::string name_event(const char* kind, uint32_t process, uint32_t thread, std::string_view name) {
        return fmt::format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":"{}"}}}})", kind, process,
                           thread, name);
    }

    Strings events_;
    int32_t rank_ = -1;
    std::set<uint32_t> named_;
    double start_us_ = 0;
};

}  // namespace

std::string perfetto_trace(std::span<const Launch> launches) {
    TraceWriter writer;
    for (const Launch& launch : launches) writer.add(launch);
    return writer.text();
}

}  // namespace asctune
