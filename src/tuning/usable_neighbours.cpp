#include "src/tuning/usable_neighbours.h"

#include "src/cases/neighbours.h"
#include "src/support/error.h"

namespace asctune {

std::vector<Case> usable_neighbours(Evaluator& evaluator) {
    const Project& project = evaluator.project();
    if (!project.takes_shapes()) return {};
    std::vector<Case> usable = neighbouring_cases(project.cases, project.builds_per_case() ? 6 : 16);
    std::vector<char> passes(usable.size());
    parallel_for(usable.size(), evaluator.jobs(), [&](size_t i) {
        try {
            const CaseResult result = evaluator.baseline({&usable[i], 1}).front();
            const bool complete = result.precision == Precision::pass || evaluator.target().measures() ||
                                  bytes_written(result) >= static_cast<double>(result.output_bytes);
            passes[i] = static_cast<char>(result.ok() && complete);
        } catch (const InputError&) {
            passes[i] = 0;  // The golden function does not take this shape.
        }
    });
    size_t index = 0;
    std::erase_if(usable, [&](const Case&) { return passes[index++] == 0; });
    return usable;
}

}  // namespace asctune
