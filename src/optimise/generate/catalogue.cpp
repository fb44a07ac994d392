#include "src/optimise/generate/catalogue.h"

#include "src/source/file_kinds.h"
#include "src/source/tokens.h"
#include "src/support/embedded.h"

namespace asctune {
namespace {

ShelfTemplate reduction(const std::string& name, const Phrase& summary, const std::string& more = "") {
    return {name, summary, words_in("y x outer length inner " + more)};
}

}  // namespace

const std::vector<ShelfTemplate>& shelf_templates() {
    static const std::vector<ShelfTemplate> kTemplates = {
        {"elementwise",
         {"a formula of inputs of one shape", "同 shape 输入的逐元素公式"},
         words_in("y x0 x1 x2 x3 count")},
        {"broadcast",
         {"a formula whose inputs repeat along rows or columns, or are halves of rows",
          "输入按行、按列广播或取半行的逐元素公式"},
         words_in("y x0 x1 x2 x3 groups rows columns")},
        {"transpose", {"transposed matrices", "矩阵转置"}, words_in("y x matrices rows columns")},
        {"matmul",
         {"the product of two matrices of 16-bit floats", "两个 16 位浮点矩阵的乘积"},
         words_in("y a b m n k")},
        reduction("softmax", {"softmax over one axis", "沿一个轴的 softmax"}),
        reduction("rms_norm", {"RMS or L2 normalisation over one axis", "沿一个轴的 RMS 或 L2 归一化"},
                  "gamma beta epsilon"),
        reduction("layer_norm", {"layer normalisation over one axis", "沿一个轴的 LayerNorm"}, "gamma beta epsilon"),
        reduction("sum", {"the sum or mean over one axis", "沿一个轴求和或均值"}),
        reduction("max", {"the maximum over one axis", "沿一个轴求最大值"}),
        reduction("min", {"the minimum over one axis", "沿一个轴求最小值"}),
        {"graph", {"whatever the golden function computes", "golden 函数所计算的内容"}, {}},
    };
    return kTemplates;
}

const ShelfTemplate* shelf_template(std::string_view name) {
    const auto found = std::ranges::find(shelf_templates(), name, &ShelfTemplate::name);
    return found == shelf_templates().end() ? nullptr : &*found;
}

std::string shelf_file(const std::string& name) { return embedded_file("templates/shelf/" + name); }

Sources shelf_files(const Strings& headers) {
    static const std::regex kInclude("#include \"([a-z_]+\\.h)\"");
    Sources files;
    for (Strings wanted = headers; !wanted.empty();) {
        const std::string name = wanted.back();
        wanted.pop_back();
        if (name == "kernel_operator.h" || files.contains(name)) continue;
        const std::string& text = files[name] = shelf_file(name);
        for (std::sregex_iterator match(text.begin(), text.end(), kInclude), end; match != end; ++match)
            wanted.push_back((*match)[1]);
    }
    return files;
}

Strings headers_of(const ShelfTemplate& entry) {
    return entry.name == "matmul" ? Strings{"matmul.h"} : Strings{"registers.h", "calls.h"};
}

const std::map<std::string, std::vector<int64_t>>& shelf_knobs() {
    static const std::map<std::string, std::vector<int64_t>> kKnobs = {
        {"kShelfTileBytes", {32768, 16384}}, {"kShelfSlots", {4, 3}}, {"kShelfStartupBytes", {512, 256}}};
    return kKnobs;
}

void include_host_headers(Sources& files) {
    static const std::map<std::string, std::regex> kUses = {
        {"guards.h", std::regex("asctune_shelf::(Apart|kIsOneOf)")},
        {"platform.h", std::regex("asctune_shelf::(VectorCores|CubeCores|UbBytes)")}};
    for (const auto& [header, use] : kUses) {
        const std::filesystem::path copy = std::filesystem::path(kShelfFolder) / header;
        std::vector<Edit> edits;
        for (const auto& [file, text] : files) {
            if (is_shelf_template(file) || contains(text, "shelf/" + header) || !std::regex_search(text, use)) continue;
            const std::string path = copy.lexically_relative(std::filesystem::path(file).parent_path());
            edits.push_back({file, start_of_code(text), 0, fmt::format("#include \"{}\"\n", path)});
        }
        for (auto& [file, text] : apply_edits(files, edits)) files[file] = std::move(text);
        if (!edits.empty()) files[copy] = shelf_file(header);
    }
}

}  // namespace asctune
