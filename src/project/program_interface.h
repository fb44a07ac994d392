// How a program takes its data, as far as its source shows.
#pragma once

#include "src/project/cases/case.h"
#include "src/support/text.h"

namespace asctune {

struct ProgramInterface {
    Strings arguments;  ///< A placeholder for each of argv[1], ...; {TODO_name} where the meaning is not clear.
    Strings inputs;     ///< Data files that it names itself.
    Strings outputs;
};

/// `sample` is the first case, or one without inputs. Guesses go by the names around each use.
ProgramInterface read_interface(const std::string& source, const Case& sample);

}  // namespace asctune
