#include "toolkit/driver/sources.h"

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <functional>
#include <span>

#include "toolkit/driver/definitions.h"
#include "toolkit/driver/devkit.h"
#include "toolkit/driver/rewrite.h"

namespace asctune::driver {
namespace {

fs::path normal_name(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

/// Macros also hold the names of data files, which can be huge.
bool looks_like_source(const fs::path& name) {
    static const std::set<fs::path> kExtensions{".h", ".hpp", ".hh", ".inc", ".inl", ".asc", ".cce", ".cpp", ".cc"};
    return kExtensions.contains(name.extension());
}

class Scanner {
public:
    explicit Scanner(const Options& options) : options_(options) {}

    Scanner& scan(const fs::path& source) {
        add(source);
        for (const fs::path& file : options_.forced_includes) follow(file, "./");
        for (const fs::path& header : options_.devkit_headers) add(header);
        for (const std::string& flag : options_.unit_flags) {
            if (flag.starts_with("-D")) read_directive(tokenize("#define " + flag.substr(2)), source);
        }
        return *this;
    }

    [[nodiscard]] std::vector<fs::path> files() const {
        std::vector<fs::path> files;
        for (const auto& [path, text] : texts_) files.push_back(path);
        return files;
    }

    Sources rewritten() {
        Rewrite device{.typed_pointers = options_.typed_pointers, .cpu_mode = options_.cpu_mode};
        std::ranges::set_intersection(host_functions_, device_functions_,
                                      std::inserter(device.twins, device.twins.end()));
        sources_.twins = device.twins;
        Rewrite host = device;
        host.hidden = host_overloads_;
        device.preferred = shared_overloads_;
        host.emptied = {"__global__", "__simd_vf__", "__simd_callee__", "__simt_vf__", "__simt_callee__"};
        // Where all passes see the same names, a helper that the host calls too goes on working.
        if (sources_.tells_passes_apart()) host.emptied.insert("__aicore__");
        for (const auto& [path, text] : texts_) {
            const std::vector<Token> tokens = tokenize(text);
            sources_.files.push_back(
                {path, rewrite_dialect(text, tokens, device), rewrite_dialect(text, tokens, host), text});
        }
        return std::move(sources_);
    }

private:
    /// Some headers of the vendor's checkouts stand on a card's driver, so the toolkit's take their place.
    [[nodiscard]] std::string text_of(const fs::path& file) const {
        if (is_replaced_by_toolkit(file, options_)) return "#include <devkit/basic_api.h>\n";
        if (file.filename() == "shmem.h" && fs::exists(file.parent_path() / "host/shmem_host_def.h"))
            return "#include_next <shmem.h>\n";
        if (file.filename() == "shmemi_prof.h" || file.filename() == "shmemi_host_common.h" ||
            file.filename() == "shmem_common_types.h")
            return "#include <shmem.h>\n";
        return read_file(file);
    }

    void add(const fs::path& path) {
        // With -I/usr/include, the system's headers must stay the files that the precompiled header was made from.
        const fs::path name = normal_name(path);
        if (name.string().starts_with("/usr/include/") || !seen_.insert(name).second) return;
        const std::string text = text_of(name);
        const std::vector<Token> tokens = tokenize(text);
        texts_.emplace_back(path, text);
        sources_.tells_qualifiers_apart |= tells_qualifiers_apart(text, tokens);
        for (const Definition& definition : find_definitions(tokens)) {
            if (!definition.on_device) host_overloads_.insert(definition.overloads);
            if (definition.on_both) shared_overloads_.insert(definition.overloads);
            if (!definition.signature.empty())
                (definition.on_device ? device_functions_ : host_functions_).insert(definition.signature);
        }
        for (auto token = tokens.begin(); token != tokens.end(); ++token) {
            if (token->is_word) sources_.words.emplace(token->text);
            if (token->starts_line && token->in_directive) {
                read_directive({token, std::find_if(token + 1, tokens.end(), std::mem_fn(&Token::starts_line))}, path);
            }
        }
    }

    /// Any directive may name a header: #include, __has_include, or a macro that an #include will expand.
    void read_directive(std::span<const Token> line, const fs::path& includer) {
        const bool defines = line.size() > 2 && line[1].text == "define";
        sources_.configures_headers |= defines && configures_headers(line[2].text);
        const char* angled = nullptr;
        for (const Token& token : line) {
            if (token.text.size() > 2 && token.text.starts_with('"')) {
                const fs::path folder = includer.has_parent_path() ? includer.parent_path() : ".";
                const fs::path name = token.text.substr(1, token.text.size() - 2);
                if (!defines || looks_like_source(name)) follow(name, folder);
            }
            if (token.text == "<") angled = token.text.data() + 1;
            if (token.text == ">" && angled != nullptr) follow(std::string_view(angled, token.text.data()), {});
        }
    }

    /// `beside` is the including file's folder for a name in quotes, and empty for one in angle brackets.
    void follow(const fs::path& name, const fs::path& beside) {
        std::vector<fs::path> folders;
        if (!beside.empty()) {
            folders = options_.quote_folders;
            folders.insert(folders.begin(), beside);
        }
        folders.insert(folders.end(), options_.include_folders.begin(), options_.include_folders.end());
        folders.insert(folders.end(), options_.system_folders.begin(), options_.system_folders.end());
        for (const fs::path& folder : folders) {
            std::error_code ignored;
            if (fs::is_regular_file(folder / name, ignored)) return add(folder / name);
        }
    }

    const Options& options_;
    Sources sources_;
    std::set<fs::path> seen_;
    std::vector<std::pair<fs::path, std::string>> texts_;
    std::set<std::string> host_overloads_;
    std::set<std::string> shared_overloads_;
    std::set<std::string> host_functions_;
    std::set<std::string> device_functions_;
};

}  // namespace

bool Sources::mentions(std::initializer_list<std::string_view> names) const {
    return std::ranges::any_of(names, [&](std::string_view name) { return words.contains(name); });
}

bool Sources::tells_passes_apart() const { return mentions({"__NPU_ARCH__", "__NPU_DEVICE__", "__CCE_AICORE__"}); }

std::string Sources::hash() const {
    Arguments parts;
    for (const SourceFile& file : files)
        append(parts, {without_copy_folder(file.path), file.for_device, file.for_host});
    return hash_of(parts);
}

std::string copy_folder() {
    const char* folder = std::getenv("ASCTUNE_COPY_DIR");
    return folder == nullptr ? "" : folder;
}

std::string without_copy_folder(std::string text) {
    boost::erase_all(text, copy_folder());
    return text;
}

Sources read_sources(const fs::path& source, const Options& options) {
    return Scanner(options).scan(source).rewritten();
}

std::vector<fs::path> included_files(const fs::path& source, const Options& options) {
    return Scanner(options).scan(source).files();
}

fs::path write_overlay(const Sources& sources, Reader reader, const ScratchFolder& folder) {
    const std::string side = sources.hash() + "-" + std::to_string(static_cast<int>(reader));
    std::map<fs::path, fs::path> stand_ins;
    for (const SourceFile& file : sources.files) {
        // One file under two names stays one file, for `#pragma once`.
        const fs::path copy = folder / hash_of({fs::canonical(file.path), side});
        if (reader == Reader::syntax) {
            write_file(copy, blank_dialect(file.original, tokenize(file.original), sources.twins));
        } else {
            write_file(copy, reader == Reader::host ? file.for_host : file.for_device);
        }
        stand_ins[normal_name(file.path)] = copy;
    }
    const fs::path overlay = folder / ("overlay-" + side);
    write_file(overlay, overlay_text(stand_ins));
    return overlay;
}

}  // namespace asctune::driver
