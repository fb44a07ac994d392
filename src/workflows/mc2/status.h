// The seven steps of the workflow, and where a project stands.
#pragma once

#include "src/support/document/document.h"
#include "src/workflows/mc2/project.h"
#include "src/workflows/tune/json.h"

namespace asctune::mc2 {

struct Gate {
    enum class State : uint8_t { pass, fail, pending };

    std::string id;
    Phrase title;
    State state = State::pending;
    Phrase evidence;
};

/// It runs nothing: builds and runs count as the last review or scan of these sources found them.
std::vector<Gate> gates_of(Operator& project);

[[nodiscard]] bool fix_rounds_are_used_up(const History& history);
Phrase stop_and_ask();

Document status_document(const std::vector<Gate>& gates, Language language);
Json status_json(const Operator& project, const std::vector<Gate>& gates);

}  // namespace asctune::mc2
