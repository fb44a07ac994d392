// `shelf`: the templates, and their source.
#include "src/cli/commands.h"
#include "src/cli/setup.h"
#include "src/optimise/generate/catalogue.h"
#include "src/support/error.h"
#include "src/workflows/tune/json.h"

namespace asctune {
namespace {

Json template_json(const ShelfTemplate& entry) {
    Json forms = Json::array();
    for (const Form& form : entry.forms) forms.push_back({{"kernel", form.kernel}, {"condition", form.condition.en}});
    return {{"name", entry.name},   {"summary", entry.summary.en},
            {"files", entry.files}, {"arguments", entry.arguments},
            {"forms", forms},       {"runs_on_2201", entry.runs_on_2201}};
}

}  // namespace

int command_shelf(const Options& options, Json& json) {
    Document document(options.language);
    std::vector<Strings> rows;
    if (options.path.empty()) {
        for (const ShelfTemplate& entry : shelf_templates()) {
            json["templates"].push_back(template_json(entry));
            rows.push_back({entry.name, document.tr(entry.summary)});
        }
        document.table({{"Template", "模板"}, {"Does", "功能"}}, rows);
    } else {
        const ShelfTemplate* entry = shelf_template(options.path);
        if (entry == nullptr) throw InputError("no template is called `{}`; `asctune shelf` lists them", options.path);
        json = template_json(*entry);
        document.field(verbatim(entry->name), entry->summary);
        document.field({"Arguments", "参数"}, verbatim(join(entry->arguments, ", ")));
        for (const Form& form : entry->forms) document.field(verbatim(form.kernel), form.condition);
        for (const std::string& file : entry->files) {
            json["sources"][file] = shelf_file(file);
            document.heading(2, verbatim(file));
            document.add(Code{"cpp", shelf_file(file)});
        }
    }
    print(document);
    return kExitFine;
}

}  // namespace asctune
