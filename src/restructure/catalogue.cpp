#include "src/restructure/rewrite.h"

namespace asctune {

const std::vector<Rewrite>& rewrites() {
    static const std::vector<Rewrite> kRewrites = {};
    return kRewrites;
}

}  // namespace asctune
