// Cases written as CANN-Bench's files. Reading them gives the same cases.
#pragma once

#include <span>

#include "src/project/cases/case.h"

namespace asctune {

std::string cases_csv_text(const std::string& operator_name, std::span<const Case> cases);
std::string cases_yaml_text(const std::string& operator_name, std::span<const Case> cases);

}  // namespace asctune
