// What a project's CMake files say of its package. toolkit/cmake/OperatorPackages.cmake writes it.
#pragma once

#include "toolkit/operator/package.h"

namespace asctune::runner {

/// Each line is a key, a space and a value. The calls throw std::runtime_error for what asctune cannot build.
class Manifest {
public:
    explicit Manifest(const fs::path& file);

    [[nodiscard]] Strings all(const std::string& key) const;
    [[nodiscard]] std::string one(const std::string& key) const { return all(key).empty() ? "" : all(key).back(); }

    /// The package's chip for each architecture that it has.
    [[nodiscard]] std::map<int, std::string> units() const;
    /// How an operator is built for each of those for which it has a kernel.
    [[nodiscard]] std::map<int, Package::Build> builds_of(const std::string& type) const;

private:
    /// The values of KIND:TYPE@UNIT, from those for all operators and chips to the most special.
    [[nodiscard]] Strings all_for(const std::string& kind, const std::string& type, const std::string& unit) const;
    [[nodiscard]] Strings kernel_candidates(const std::string& type, const std::string& unit) const;

    std::map<std::string, Strings> entries_;
};

}  // namespace asctune::runner
