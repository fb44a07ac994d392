#include "src/optimise/search/study.h"

namespace asctune {

void Study::note(const Phrase& text) {
    if (std::ranges::find(notes, text.en, &Phrase::en) == notes.end()) notes.push_back(text);
}

void Study::consider(const Phrase& measure, const Phrase& outcome, bool used) {
    const auto known = std::ranges::find(considered, measure.en, [](const auto& entry) { return entry.measure.en; });
    if (known == considered.end()) {
        considered.push_back({measure, outcome, used});
    } else if (!known->used) {
        *known = {measure, outcome, used};
    }
}

bool Study::can_tell_less_work() const {
    const CaseResult& sample = baseline.front();
    return bytes_written(sample) > 0 || sample.output_bytes > 0 || sample.precision == Precision::pass;
}

std::vector<npu::Finding> Study::standing() const { return each_once(baseline, &CaseResult::standing); }

}  // namespace asctune
