// A declared scan of one parameter.
#pragma once

#include "src/source/edits.h"

namespace asctune {

struct ScanVersion {
    int64_t value = 0;
    Sources source;
};

/// `source` once for each value of a declaration such as "UNROLL=1,2,4". Throws InputError.
std::vector<ScanVersion> scan_versions(const std::string& declaration, const Sources& source);

}  // namespace asctune
