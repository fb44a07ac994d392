// Bottleneck classes and CAModel dumps in reports.
#pragma once

#include "src/evaluate/camodel/dumps.h"
#include "src/optimise/diagnosis/vector_bottleneck.h"
#include "src/support/document/document.h"
#include "src/workflows/tune/json.h"

namespace asctune {

Json bottlenecks_json(std::span<const Bottleneck> ranked);
/// The strongest few, each with the change that it calls for.
void add_bottlenecks(Document& document, std::span<const Bottleneck> ranked);

Json dumps_json(const Dumps& dumps);
Document dumps_summary(const Dumps& dumps, Language language);

}  // namespace asctune
