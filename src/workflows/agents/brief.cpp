#include "src/workflows/agents/brief.h"

#include "src/optimise/generate/catalogue.h"
#include "src/source/file_kinds.h"
#include "src/workflows/rounds/advice.h"
#include "src/workflows/tune/bottlenecks.h"
#include "src/workflows/tune/sections.h"

namespace asctune {
namespace {

void add_task(Document& document, const Plan& plan, const Study& study) {
    const auto say = [&](const std::string& text) { document.paragraph(verbatim(text)); };
    document.heading(1, verbatim("Make this kernel faster"));
    say(fmt::format(
        "This folder holds the sources of the operator {}, for {}. Edit them in place, then exit. Its cases, "
        "golden and build settings are not here: asctune builds, verifies and times your result with them, "
        "on the listed shapes and on others.",
        study.project->config.name, study.project->chip.name));
    if (plan.steps.empty()) {
        say("The built-in search found nothing to gain, so the plan is to remove the bottleneck shown below.");
    } else {
        say(
            fmt::format("Plan {} is applied already, and gains {:.2f}x. Carry it further, against the bottleneck shown "
                        "below.",
                        plan.id, plan.speedup));
        add_plan(document, study, plan);
    }
    document.heading(2, verbatim("Rules"));
    for (const Phrase& rule : result_rules()) document.paragraph(rule);
    say(fmt::format("Write an ordering proof into {}. To look up a call, run: asctune api NAME", kProofFile));
}

void add_evidence(Document& document, const Project& project, const CaseResults& results) {
    document.heading(2, verbatim("Evidence"));
    add_diagnoses(document, project, results);
    const Launch& launch = main_launch(std::ranges::max_element(results, {}, &CaseResult::time_us)->launches);
    add_bottlenecks(document, rank_bottlenecks(launch, project.chip.ub_bytes));
    add_critical_path(document, launch, project.snapshot.root);
    add_barriers(document, launch, project.snapshot.root);
}

void add_templates(Document& document) {
    document.heading(2, verbatim("Templates"));
    document.paragraph(verbatim(fmt::format("To use one, copy its files unchanged from {}/ to {}/ and include it.",
                                            kTemplatesFolder, kShelfFolder)));
    std::vector<Strings> rows;
    for (const auto& entry : shelf_templates())
        rows.push_back({entry.name, entry.summary.en, join(headers_of(entry), ", ")});
    document.table({verbatim("Template"), verbatim("Does"), verbatim("Files")}, rows);
}

}  // namespace

std::string brief_for(const Plan& plan, const Study& study, const Strings& failures) {
    Document document(Language::en);
    if (!failures.empty()) document.heading(1, verbatim("Repair your last version, which was refused"));
    for (const std::string& failure : failures) document.add(Code{"", failure});
    add_task(document, plan, study);
    add_evidence(document, *study.project, plan.results);
    add_templates(document);
    return replace_all(to_markdown(document), study.project->snapshot.root.string() + "/", "");
}

}  // namespace asctune
