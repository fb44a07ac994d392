// A package of operators. It holds their sources, which are unpacked into the cache and built there for each chip.
#pragma once

#include "toolkit/operator/definition.h"

namespace asctune::runner {

/// All paths are absolute, as they were when it was made.
struct Package {
    /// With the option of build_host that says whether it is for the tiling function or the kernel.
    using Sided = std::vector<std::pair<std::string, std::string>>;
    /// Of one operator for one architecture.
    struct Build {
        std::string kernel;
        Strings folders;
        Sided flags;
        Sided forced_includes;
        std::vector<uint64_t> keys;  ///< The only tiling keys that are built. Empty: all.
    };

    Strings host_sources;
    std::map<std::string, std::map<int, Build>> operators;
    std::map<std::string, std::string> files;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Package::Build, kernel, folders, flags, forced_includes, keys)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Package, host_sources, operators, files)

/// Writes the C++ file that embeds the package which a manifest describes, and builds a kernel of each operator.
/// Throws std::runtime_error.
void pack(const fs::path& manifest);

/// Makes the operator's folder in the cache the current one, and builds and loads its host code. A process can do this
/// only once. Returns nothing if the operator has no configuration for the architecture. Throws std::runtime_error.
std::optional<Definition> open_packed(const std::string& encoded, const std::string& type, int arch);

/// How `asctune-operator try` says that it got nothing.
inline constexpr int kExitNotForChip = 3;

/// Builds the operator's first kernel, so that a mistake in it fails the package's build.
void build_first_kernel(const Definition& definition);

/// The types that the sources define with OP_ADD.
Strings operators_in(const Strings& sources);
/// "Conv2DCustom" gives "conv2_d_custom", the name of its files.
std::string file_stem_of(const std::string& type);

}  // namespace asctune::runner
