// What is done when a template does not compile. The templates stay as they are: only the code around them changes.
#pragma once

#include "src/source/edits.h"

namespace asctune {

struct Repair {
    const char* name;
    /// Takes the files of a version that calls the shelf, with the repairs before this one made.
    void (*apply)(Sources& files);
};

/// In the order in which they are tried.
const std::vector<Repair>& repairs();

}  // namespace asctune
