#include "src/workflows/mc2/source_rules.h"

#include <regex>
#include <set>

#include "src/source/file_kinds.h"
#include "src/source/tokens.h"

namespace asctune::mc2 {
namespace {

/// Names that the project declares, in any of its files.
struct Declared {
    std::set<std::string_view> hccl_types = {"Hccl"};
    std::set<std::string_view> hccl_objects;
    bool own_matmul = false;
};

void read_declarations(const Tokens& tokens, Declared& declared) {
    for (size_t at = 0; at < tokens.size(); ++at) {
        declared.own_matmul |= tokens.is(at, {"class", "struct", "void"}) && tokens.is(at + 1, {"Matmul"});
        if (!declared.hccl_types.contains(tokens[at].text)) continue;
        size_t first = at;
        while (tokens.is(first - 1, {"::"})) first -= tokens.is_name(first - 2) ? 2 : 1;
        if (tokens.is(first - 1, {"="}) && tokens.is(first - 3, {"using"}))
            declared.hccl_types.insert(tokens[first - 2].text);
        const std::vector<TokenRange> arguments =
            tokens.is(at + 1, {"<"}) ? tokens.items(at + 1) : std::vector<TokenRange>{};
        size_t name = arguments.empty() ? at + 1 : arguments.back().end + 1;
        while (tokens.is(name, {"*", "&", "const"})) ++name;
        if (tokens.is_name(name))
            (tokens.is(first - 1, {"typedef"}) ? declared.hccl_types : declared.hccl_objects).insert(tokens[name].text);
    }
}

class Reader {
public:
    Reader(const std::string& file, const Tokens& tokens, const Declared& declared, SourceFacts& facts)
        : file_(file), tokens_(tokens), declared_(declared), facts_(facts) {}

    void read() {
        for (at_ = 0; at_ < tokens_.size(); ++at_) {
            if (tokens_.is(at_, {"#"}) && tokens_.is(at_ + 1, {"include"})) {
                read_include();
            } else if (tokens_.is_name(at_)) {
                read_hccl();
                read_matmul();
                read_required();
            }
        }
    }

private:
    void note(Sightings& sightings, std::string text) const {
        sightings.push_back({file_, tokens_[at_].line, std::move(text)});
    }
    [[nodiscard]] std::string name() const { return std::string(tokens_[at_].text); }

    void read_include() {
        std::string path;
        for (++at_; at_ + 1 < tokens_.size() && !tokens_.is(at_ + 1, {";"});) path += tokens_[++at_].text;
        std::erase_if(path, [](char letter) { return contains("\"<>", {&letter, 1}); });
        const std::string leaf = fs::path(path).filename();
        if (contains(path, "adv_api/hccl/") || contains(path, "lib/hccl/")) note(facts_.hccl, path);
        if (leaf == "matmul_intf.h" || path.ends_with("adv_api/matmul/matmul.h")) note(facts_.devkit_matmul, path);
        if (leaf == "shmem.h") note(facts_.shmem_header, path);
        if (contains(path, "blaze/gemm/block/block_mmad")) note(facts_.blaze_header, path);
    }

    void read_hccl() {
        // Only HCCL has the first of these. Other classes may have the second.
        const bool is_its_own =
            tokens_.is(at_, {"GetHcclContext", "InterHcclGroupSync", "AlltoAllvWrite", "SetCcTiling", "SetCcTilingV2"});
        const bool is_member =
            tokens_.is(at_, {"Init", "InitV2", "Finalize", "Commit", "Wait", "Query", "Iterate", "AllReduce",
                             "AllGather", "ReduceScatter", "AlltoAll", "AlltoAllV", "BatchWrite"});
        const size_t access = tokens_.is(at_ - 1, {"template"}) ? at_ - 2 : at_ - 1;
        const bool on_hccl =
            tokens_.is(access, {".", "->"}) && declared_.hccl_objects.contains(tokens_[access - 1].text);
        if (tokens_.is(at_, {"Hccl"})) {
            note(facts_.hccl, tokens_.is(at_ + 1, {"::"}) ? "Hccl::" + std::string(tokens_[at_ + 2].text) : name());
        } else if (on_hccl && (is_member || is_its_own)) {
            note(facts_.hccl, "Hccl::" + name());
        } else if (is_its_own && !tokens_.is(at_ - 2, {"Hccl"})) {
            note(facts_.hccl, name());
        }
    }

    void read_matmul() {
        if (tokens_.is(at_, {"REGIST_MATMUL_OBJ"})) note(facts_.devkit_matmul, name());
        if (!tokens_.is(at_, {"Matmul", "MatmulImpl", "MatmulClient", "BatchMatmul"})) return;
        if (!tokens_.is(at_ - 1, {"::", ".", "->"})) {
            if (tokens_.is(at_ + 1, {"<"}) && !declared_.own_matmul) note(facts_.devkit_matmul, name());
        } else if (tokens_.is(at_ - 2, {"AscendC", "matmul"}) && tokens_.is(at_ - 1, {"::"})) {
            note(facts_.devkit_matmul, fmt::format("{}::{}", tokens_[at_ - 2].text, name()));
        }
    }

    void read_required() {
        const bool is_called = tokens_.is(at_ + 1, {"(", "<", "<<<"}) && !tokens_.is(at_ - 1, {"void"});
        if (tokens_.is(at_, {"BlockMmad"})) note(facts_.block_mmad, name());
        if (!is_called) return;
        if (name().starts_with("aclshmemx_udma_") && !name().ends_with("quiet")) note(facts_.udma_transfers, name());
        if (tokens_.is(at_, {"aclshmemx_barrier_all_vec", "aclshmem_barrier_all"})) note(facts_.barriers, name());
        const std::string lowered = lower(name());
        const bool says_flush = contains(lowered, "flush") &&
                                (contains(lowered, "l2") || contains(lowered, "cache") || tokens_.is(at_ + 1, {"<<<"}));
        if (name() == "heavy_add_kernel" || says_flush) note(facts_.flushes, name());
    }

    const std::string& file_;
    const Tokens& tokens_;
    const Declared& declared_;
    SourceFacts& facts_;
    size_t at_ = 0;
};

void read_architectures(const std::string& file, const std::string& text, Sightings& architectures) {
    constexpr size_t kLongestLine = 1000;
    static const std::regex kChoice(
        R"((npu-arch[= ]|CMAKE_ASC_ARCHITECTURES\s+|set\(\s*NPU_ARCH\s+|^\s*arch\s*=\s*)["']?(dav-\w+))");
    uint32_t number = 0;
    for (const std::string& whole : split(text, "\n")) {
        const std::string line = whole.substr(0, std::min(whole.find('#'), kLongestLine));
        ++number;
        if (trim(line).starts_with("message")) continue;
        for (std::sregex_iterator match(line.begin(), line.end(), kChoice), end; match != end; ++match)
            architectures.push_back({file, number, (*match)[2]});
    }
}

}  // namespace

SourceFacts read_facts(const Sources& sources) {
    SourceFacts facts;
    std::map<std::string, Tokens> files;
    for (const auto& [file, text] : sources) {
        if (is_source_file(file)) files.emplace(file, text);
        if (is_build_file(file)) read_architectures(file, text, facts.architectures);
    }
    Declared declared;
    // An alias in one file can be the type of an object in an earlier one.
    for (int pass = 0; pass < 2; ++pass) {
        for (const auto& [file, tokens] : files) read_declarations(tokens, declared);
    }
    for (const auto& [file, tokens] : files) Reader(file, tokens, declared, facts).read();
    return facts;
}

}  // namespace asctune::mc2
