// How far an output is from its reference, and whether that passes.
#pragma once

#include <functional>
#include <optional>

#include "src/project/cases/case.h"
#include "src/project/precision/mismatches.h"
#include "src/support/files.h"

namespace asctune {

struct TensorFile {
    fs::path path;
    DType dtype = DType::f32;
    Shape shape;  ///< Empty if unknown.
};

/// A user's own rule, in place of CANN-Bench's: |output - reference| <= absolute + relative * |reference|.
struct Tolerance {
    double relative = 0;
    double absolute = 0;
};

struct Differences {
    int64_t elements = 0;
    double threshold = 0;      ///< That the elements were counted under.
    double mean_relative = 0;  ///< CANN-Bench's MERE.
    double max_relative = 0;   ///< CANN-Bench's MARE.
    double max_absolute = 0;
    double mean_relative_normal = 0;  ///< Without the elements near zero, whose relative error says little.
    int64_t wrong_special = 0;        ///< NaN on one side only, or infinities of opposite sign.
    int64_t wrong_small = 0;
    int64_t wrong_cancelled = 0;
    int64_t wrong_normal = 0;
    Mismatches mismatches;
};

/// CANN-Bench's limit on the mean relative error. 0 for types that must match exactly.
double threshold_of(DType type);

/// The most that CANN-Bench lets one element be off.
Tolerance usual_tolerance(DType type);

/// Both files hold `reference.dtype` and have the same size. `threshold` replaces that of the type; for integers
/// it is the largest difference.
Differences measure_differences(const fs::path& output, const TensorFile& reference,
                                const std::optional<Tolerance>& tolerance, std::optional<double> threshold = {});

/// The wrong elements of `peer`, a CPU run in the kernel's precision, in the regions that `output` marks out.
Differences measure_peer(const fs::path& peer, const fs::path& output, const TensorFile& reference, double threshold);

/// CANN-Bench's verdict. `peer` is only asked in borderline cases.
bool passes_officially(const Differences& differences, DType type, const std::function<Differences()>& peer);

/// That verdict, and also a bound on the mean error, which its fallback lacks.
bool passes(const Differences& differences, DType type, const std::function<Differences()>& peer);

}  // namespace asctune
