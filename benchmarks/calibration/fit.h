// Least squares on the logarithms of times and parameters, pulled towards the values that the fit starts from.
#pragma once

#include "benchmarks/calibration/published.h"

namespace asctune::calibration {

class Fit {
public:
    /// Keeps the rows that the program has a scenario for, and measures how each figure responds to each parameter.
    Fit(const Program& program, std::vector<Row> rows, Parameters start, Parameters fixed);

    [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
    /// The start values and the fixed ones are included. No row of the family `without` has any say.
    [[nodiscard]] Parameters solve(const std::string& without = "") const;

private:
    struct Residual {
        size_t row = 0;
        std::string figure;
        double weight = 1;
    };

    [[nodiscard]] Parameters at(const std::vector<double>& logs) const;
    [[nodiscard]] std::vector<double> errors(const std::vector<double>& logs) const;
    [[nodiscard]] std::vector<double> step(const std::vector<double>& logs, const std::vector<double>& error,
                                           const std::vector<double>& weights) const;

    const Program& program_;
    std::vector<Row> rows_;
    Parameters start_;
    Parameters fixed_;
    std::vector<Residual> residuals_;
    std::vector<std::vector<double>> slopes_;  ///< By parameter, then residual.
};

}  // namespace asctune::calibration
