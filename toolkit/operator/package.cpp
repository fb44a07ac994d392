#include "toolkit/operator/package.h"

#include <fmt/format.h>

#include "toolkit/driver/cache.h"
#include "toolkit/driver/installation.h"
#include "toolkit/driver/sources.h"
#include "toolkit/operator/host_build.h"
#include "toolkit/operator/kernel_build.h"
#include "toolkit/operator/manifest.h"

namespace asctune::runner {
namespace {

void add_files(Package& package, const Package::Build& build) {
    const driver::Installation toolkit;
    Strings sources = package.host_sources;
    sources.push_back(build.kernel);
    for (const auto& [side, file] : build.forced_includes) sources.push_back(file);
    driver::Options options;
    options.include_folders.assign(build.folders.begin(), build.folders.end());
    for (const std::string& source : sources) {
        for (const fs::path& file : driver::included_files(source, options)) {
            if (!toolkit.contains(file)) package.files[file.lexically_normal()] = driver::read_file(file);
        }
    }
}

Package read_package(const Manifest& manifest) {
    Package package{manifest.all("host")};
    for (const std::string& type : operators_in(package.host_sources)) {
        for (const auto& [arch, build] : package.operators[type] = manifest.builds_of(type)) add_files(package, build);
    }
    return package;
}

/// With `prefers_2201`, a program that loads it runs on that architecture unless it is told otherwise.
std::string source_embedding(const std::string& encoded, const std::string& symbol, bool prefers_2201) {
    std::string literal;
    for (const char byte : encoded) literal += fmt::format("\\{:03o}", static_cast<uint8_t>(byte));
    return fmt::format(
        "#include \"opdev/op_executor.h\"\n"
        "const asctune::aclnn::Package {} = {{\"{}\", {}}};\n"
        "extern \"C\" void asctune_built_for(uint32_t arch);\n"
        "[[gnu::constructor]] static void choose_chip() {{ if ({}) asctune_built_for(2201); }}\n",
        symbol, literal, encoded.size(), prefers_2201);
}

/// Objects that an earlier toolkit built must not be loaded.
fs::path unpack(const Package& package, const std::string& encoded) {
    const fs::path home = driver::cache_root() / "packages" /
                          driver::hash_of({encoded, driver::stamp_of(fs::read_symlink("/proc/self/exe"))});
    driver::use_cached_folder(home);
    const driver::FileLock lock(home / "lock");
    for (const auto& [file, text] : package.files) {
        const fs::path copy = home / "tree" / fs::path(file).relative_path();
        fs::create_directories(copy.parent_path());
        if (!fs::exists(copy)) driver::write_file(copy, text);
    }
    return home;
}

}  // namespace

Strings operators_in(const Strings& sources) {
    Strings types;
    const Text text(sources);
    for (const Tokens use : text.calls("OP_ADD")) {
        if (!use[0].in_directive) types.emplace_back(use[2].text);
    }
    return types;
}

std::string file_stem_of(const std::string& type) {
    std::string stem;
    for (size_t at = 0; at < type.size(); ++at) {
        const bool starts_word = at > 0 && std::isupper(type[at]) != 0 &&
                                 (std::isupper(type[at - 1]) == 0 || std::islower(type[at + 1]) != 0);
        if (starts_word) stem += '_';
        stem += static_cast<char>(std::tolower(type[at]));
    }
    return stem;
}

void pack(const fs::path& manifest_file) {
    const Manifest manifest(manifest_file);
    const Package package = read_package(manifest);
    const std::string encoded = protocol::encode(package);
    const fs::path archive = fs::path(manifest_file).replace_extension(".cbor");
    driver::write_file(archive, encoded);
    std::map<int, int> built;
    for (const auto& [type, builds] : package.operators) {
        for (const auto& [arch, build] : builds) {
            const int status =
                driver::run({fs::read_symlink("/proc/self/exe"), "try", archive, type, std::to_string(arch)});
            if (status != 0 && status != kExitNotForChip)
                throw std::runtime_error(fmt::format("{} does not build for dav-{}", type, arch));
            built[arch] += status == 0 ? 1 : 0;
        }
    }
    const fs::path output = manifest.one("output");
    const std::string source = source_embedding(encoded, manifest.one("symbol"), built[2201] > built[3510]);
    if (!fs::exists(output) || driver::read_file(output) != source) driver::write_file(output, source);
}

std::optional<Definition> open_packed(const std::string& encoded, const std::string& type, int arch) {
    const auto package = protocol::decode<Package>(encoded);
    if (!package.operators.contains(type)) throw std::runtime_error("the package does not define this operator");
    if (!package.operators.at(type).contains(arch)) return std::nullopt;
    const Package::Build& packed = package.operators.at(type).at(arch);
    const fs::path home = unpack(package, encoded);
    const std::string tree = home / "tree";
    const fs::path folder = home / fmt::format("{}-{}", type, arch);
    fs::create_directories(folder / kBuildFolder);
    fs::current_path(folder);
    // With this, findings name the files that the package was made from.
    ::setenv("ASCTUNE_COPY_DIR", tree.c_str(), 1);
    if (const driver::FileLock lock(folder / "lock"); !fs::exists(kLayoutFile)) {
        Strings flags{"--operator=" + type, "--kernel-source=" + tree + packed.kernel};
        for (const std::string& source : package.host_sources) flags.push_back("--host-source=" + tree + source);
        for (const std::string& included : packed.folders) flags.push_back(fmt::format("-I{}{}", tree, included));
        for (const auto& [side, flag] : packed.flags) flags.push_back(side + flag);
        for (const auto& [side, file] : packed.forced_includes)
            flags.push_back(fmt::format("{}-include{}{}", side, tree, file));
        if (!build_host(arch, flags)) throw std::runtime_error("the host code does not compile");
    }
    try {
        Definition definition = load_definition();
        definition.built_keys = packed.keys;
        return definition;
    } catch (const NotForChip&) {
        return std::nullopt;
    }
}

void build_first_kernel(const Definition& definition) {
    const uint64_t key = definition.keys.empty() ? 0 : definition.keys.front();
    const auto types = std::ranges::find_if(
        definition.combinations, [&](const Combination& each) { return suits(instance_of(key), definition, each); });
    if (types != definition.combinations.end()) build_kernel(definition, *types, key, {});
}

}  // namespace asctune::runner
