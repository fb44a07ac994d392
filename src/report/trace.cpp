#include "src/report/trace.h"

#include <set>

#include "src/report/json.h"

namespace asctune {
namespace {

/// Written directly, as a trace can have millions of events.
class TraceWriter {
public:
    void add(const Launch& launch) {
        events_.push_back(fmt::format(R"({{"ph":"X","pid":0,"tid":0,"ts":{:.4f},"dur":{:.4f},"name":{}}})", start_us_,
                                      launch.task_us, to_text(launch.kernel)));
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
    void add(const npu::Span& span, const std::string& label) {
        const uint32_t process = span.core + 1;
        const uint32_t thread = process * 10 + static_cast<uint32_t>(span.pipe);
        if (named_.insert(thread).second) {
            events_.push_back(name_event("process", process, thread, fmt::format("core {}", span.core)));
            events_.push_back(name_event("thread", process, thread, npu::name_of(span.pipe)));
        }
        // Both ends are rounded first, so that slices that touch do not come to overlap.
        const auto rounded = [&](double us) { return std::round((start_us_ + us) * 1e3) / 1e3; };
        events_.push_back(fmt::format(R"({{"ph":"X","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f},{}}})", process, thread,
                                      rounded(span.start_us), rounded(span.end_us) - rounded(span.start_us), label));
    }

    static std::string name_event(const char* kind, uint32_t process, uint32_t thread, std::string_view name) {
        return fmt::format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":"{}"}}}})", kind, process,
                           thread, name);
    }

    Strings events_ = {name_event("process", 0, 0, "launches (modelled)")};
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
