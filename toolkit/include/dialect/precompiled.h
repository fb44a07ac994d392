// The headers that nearly every program includes. The driver compiles them once for each pass.
#include "dialect/prelude.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <limits>
#include <memory>
#include <numeric>
#include <random>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include "acl/acl.h"
#include "c_api/asc_simd.h"
#include "kernel_operator.h"
#include "tiling/platform/platform_ascendc.h"

namespace asctune::dialect {

template <typename T>
void use_vector(const T* data) {
    std::vector<T> sized(1), filled(1, T{}), ranged(data, data + 1), copied(sized);
    sized.resize(2);
    sized.push_back(*data);
    filled = copied;
    ranged = std::move(copied);
    for (T& element : sized) element = std::max(filled[0], std::min(*data, *ranged.data()));
}

/// Never called. It makes the precompiled header hold the instances that most host code needs.
inline void use_common_templates() {
    use_vector<float>(nullptr);
    use_vector<char>(nullptr);
    use_vector<uint8_t>(nullptr);
    use_vector<uint16_t>(nullptr);
    use_vector<int32_t>(nullptr);
    std::mt19937 generator(0);
    std::ostringstream text;
    text << std::uniform_real_distribution<float>(0, 1)(generator) << std::string("a") + "b" << std::endl;
    std::ifstream(text.str()).close();
    std::ofstream(text.str()).close();
}

}  // namespace asctune::dialect
