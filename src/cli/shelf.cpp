// `shelf`: the templates, and their source.
#include "src/cli/commands.h"
#include "src/cli/setup.h"
#include "src/optimise/generate/catalogue.h"
#include "src/support/error.h"
#include "src/workflows/tune/json.h"

namespace asctune {
namespace {

Json template_json(const ShelfTemplate& entry) {
    Json files = Json::array();
    for (const auto& [name, text] : shelf_files(headers_of(entry))) files.push_back(name);
    return {{"name", entry.name},           {"summary", entry.summary.en}, {"files", files},
            {"arguments", entry.arguments}, {"forms", Json::array()},      {"runs_on_2201", true}};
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
        for (const auto& [file, text] : shelf_files(headers_of(*entry))) {
            json["sources"][file] = text;
            document.heading(2, verbatim(file));
            document.add(Code{"cpp", text});
        }
    }
    print(document);
    return kExitFine;
}

}  // namespace asctune
