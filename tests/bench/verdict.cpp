// For each line `DTYPE THRESHOLD OUTPUT REFERENCE PEER` of its input, prints the official verdict and ours.
#include <iostream>

#include "src/project/precision/compare.h"

int main() {
    using namespace asctune;
    std::string dtype;
    std::string output;
    std::string expected;
    std::string peer;
    for (double threshold = 0; std::cin >> dtype >> threshold >> output >> expected >> peer;) {
        const TensorFile reference{expected, parse_dtype(dtype).value_or(DType::other)};
        const Differences found = measure_differences(output, reference, {}, threshold);
        const auto of_peer = [&] { return measure_peer(peer, output, reference, threshold); };
        std::cout << passes_officially(found, reference.dtype, of_peer) << passes(found, reference.dtype, of_peer)
                  << '\n';
    }
}
