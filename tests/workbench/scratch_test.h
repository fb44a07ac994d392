// A test with a folder of its own.
#pragma once

#include <gmock/gmock.h>

#include "src/support/error.h"
#include "src/support/files.h"

namespace asctune {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class ScratchTest : public testing::Test {
protected:
    [[nodiscard]] fs::path path(const fs::path& name) const { return scratch_.path() / name; }

    fs::path write(const fs::path& name, std::string_view content) const {
        write_file(path(name), content);
        return path(name);
    }

private:
    ScratchFolder scratch_;
};

/// The message of the InputError that `action` throws, or "accepted".
template <typename Action>
std::string refusal(Action action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.what();
    }
    return "accepted";
}

}  // namespace asctune
