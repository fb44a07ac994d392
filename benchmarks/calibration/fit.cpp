#include "benchmarks/calibration/fit.h"

#include <cmath>
#include <numeric>

namespace asctune::calibration {
namespace {

/// Doubling a parameter costs as much as this error in one row, so one that no row needs stays where it is.
constexpr double kPull = 0.002;
/// Errors beyond this count linearly: some published runs differ by more than any model could explain.
constexpr double kOutlier = 0.03;

double cost_of(const std::vector<double>& logs, const std::vector<double>& errors, const std::vector<double>& weights) {
    double cost = kPull * std::inner_product(logs.begin(), logs.end(), logs.begin(), 0.0);
    for (size_t i = 0; i < errors.size(); ++i)
        cost += weights[i] * 2 * kOutlier * (std::hypot(errors[i], kOutlier) - kOutlier);
    return cost;
}

}  // namespace

Fit::Fit(const Program& program, std::vector<Row> rows, Parameters start, Parameters fixed)
    : program_(program), rows_(std::move(rows)), start_(std::move(start)), fixed_(std::move(fixed)) {
    std::vector<double> logs(start_.size());
    const Predictions known = program_.predict(rows_, at(logs));
    std::erase_if(rows_, [&](const Row& row) { return !known.contains(row.id); });
    for (size_t index = 0; index < rows_.size(); ++index) {
        const Row& row = rows_[index];
        const double whole = row.figures.at(row.main_figure());
        for (const auto& [figure, value] : row.figures) {
            // A pipe's time tells which parameter is wrong, but only where it is a real share of the whole.
            if (value > 0.02 * whole)
                residuals_.push_back({index, figure, figure == row.main_figure() ? 1 : figure == "vec" ? 0.5 : 0.1});
        }
    }
    constexpr double kProbe = 0.15;
    const std::vector<double> base = errors(logs);
    for (double& log : logs) {
        log = kProbe;
        std::vector<double>& slopes = slopes_.emplace_back(errors(logs));
        for (size_t i = 0; i < base.size(); ++i) slopes[i] = (slopes[i] - base[i]) / kProbe;
        log = 0;
    }
}

Parameters Fit::at(const std::vector<double>& logs) const {
    Parameters parameters = fixed_;
    auto log = logs.begin();
    for (const auto& [path, value] : start_) {
        parameters[path] = value * std::exp(*log++);
        if (path == "memory.l2_usable") parameters[path] = std::min(parameters[path], 1.0);  // It is a share.
    }
    return parameters;
}

std::vector<double> Fit::errors(const std::vector<double>& logs) const {
    const Predictions predictions = program_.predict(rows_, at(logs));
    std::vector<double> errors;
    for (const Residual& residual : residuals_) {
        const Row& row = rows_[residual.row];
        errors.push_back(std::log(predictions.at(row.id).at(residual.figure) / row.figures.at(residual.figure)));
    }
    return errors;
}

/// The best change if every figure were linear in the parameters, by coordinate descent.
std::vector<double> Fit::step(const std::vector<double>& logs, const std::vector<double>& error,
                              const std::vector<double>& weights) const {
    std::vector<double> change(logs.size());
    std::vector<double> left = error;
    for (int sweep = 0; sweep < 500; ++sweep) {
        for (size_t p = 0; p < logs.size(); ++p) {
            double gradient = kPull * (logs[p] + change[p]);
            double curvature = kPull;
            for (size_t i = 0; i < left.size(); ++i) {
                const double weight = weights[i] * kOutlier / std::hypot(left[i], kOutlier);
                gradient += weight * slopes_[p][i] * left[i];
                curvature += weight * slopes_[p][i] * slopes_[p][i];
            }
            change[p] -= gradient / curvature;
            for (size_t i = 0; i < left.size(); ++i) left[i] -= slopes_[p][i] * gradient / curvature;
        }
    }
    return change;
}

Parameters Fit::solve(const std::string& without) const {
    std::vector<double> weights;
    for (const Residual& residual : residuals_)
        weights.push_back(rows_[residual.row].family == without ? 0 : residual.weight);
    std::vector<double> logs(start_.size());
    std::vector<double> error = errors(logs);
    double trust = 0.8;
    for (int attempt = 0; attempt < 7; ++attempt) {
        std::vector<double> trial = step(logs, error, weights);
        for (size_t p = 0; p < trial.size(); ++p) trial[p] = logs[p] + trust * trial[p];
        std::vector<double> trial_error = errors(trial);
        if (cost_of(trial, trial_error, weights) < cost_of(logs, error, weights)) {
            logs = std::move(trial);
            error = std::move(trial_error);
        } else {
            trust /= 2.5;
        }
    }
    return at(logs);
}

}  // namespace asctune::calibration
