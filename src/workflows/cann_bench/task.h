// A CANN-Bench task folder: the operator's signature, its precision rule and its cases.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "src/project/cases/case.h"
#include "src/support/files.h"
#include "src/support/text.h"

namespace asctune {

/// One argument of a PyTorch schema.
struct Parameter {
    std::string name;
    std::string type;  ///< Without its marks: "Tensor", "int", "float", "bool", "str", ...
    bool is_list = false;
    bool is_optional = false;
    std::optional<Attribute> preset;

    [[nodiscard]] bool is_tensor() const { return type == "Tensor"; }
};

struct TaskOutput {
    std::string name;
    bool compared = true;
    std::map<std::string, std::string> index_gather;  ///< How an output of indices is checked, if it is one.
};

struct Task {
    fs::path folder;  ///< Absolute.
    std::string name;
    std::string function;  ///< In golden.py and in a submission.
    std::string formula;
    std::string schema;
    std::vector<Parameter> parameters;  ///< Empty without a schema.
    Strings inputs;
    std::vector<TaskOutput> outputs;
    std::map<DType, double> thresholds;
    fs::path golden;      ///< Empty if it has none.
    fs::path cases_file;  ///< Likewise.
    std::string key;      ///< Changes with proto.yaml and golden.py.

    /// The cases of `file`, with the schema's defaults for the attributes that they leave out.
    [[nodiscard]] std::vector<Case> read_cases(const fs::path& file) const;
    /// Its own. Throws InputError if it has none.
    [[nodiscard]] std::vector<Case> cases() const;
    /// "level1/exp"
    [[nodiscard]] std::string relative_path() const;
};

inline constexpr auto kProtoFile = "proto.yaml";
inline constexpr auto kGoldenFile = "golden.py";

Task read_task(const fs::path& folder);

/// A task as our Python programs take it.
nlohmann::json task_request(const Task& task);
/// Writes those programs into `folder`.
void write_python_files(const fs::path& folder);

}  // namespace asctune
