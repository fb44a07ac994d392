// Damages valid inputs at random. A parser must accept the result or refuse it with an InputError, and never crash.
// ASCTUNE_FUZZ_ROUNDS makes the run longer.
#pragma once

#include <functional>
#include <random>

#include "src/support/text.h"
#include "tests/workbench/scratch_test.h"

namespace asctune {

class Fuzz : public ScratchTest {
protected:
    /// `parse` must accept the sample. It may assert more about what it accepts.
    void fuzz(const std::string& sample, const std::function<void(const std::string&)>& parse) {
        ASSERT_EQ(refusal([&] { parse(sample); }), "accepted");
        for (int round = 0; round < rounds() && !HasFailure(); ++round) {
            std::string text = sample;
            for (size_t edits = 1 + below(4); edits > 0; --edits) damage(text);
            SCOPED_TRACE(testing::PrintToString(text));
            EXPECT_NO_THROW(refusal([&] { parse(text); }));
        }
    }

    /// Some file systems wait for the disk when a file is replaced.
    [[nodiscard]] fs::path save(const fs::path& name, const std::string& text) const {
        fs::remove(path(name));
        return write(name, text);
    }

    static int rounds() {
        return static_cast<int>(parse_number(environment_variable("ASCTUNE_FUZZ_ROUNDS")).value_or(1500));
    }
    size_t below(size_t end) { return random_() % end; }

private:
    void damage(std::string& text) {
        static const Strings kPieces = split(
            "[ ] { } ( ) \" ' , ; : . - \\ # * & = \n \r \t \\\n <<< >>> R\"( /* 0 -1 1e30 nan inf null "
            "9223372036854775807 99999999999999999999 中 \xFF \xE4",
            " ");
        const size_t at = below(text.size() + 1);
        const size_t replaced = below(2) * below(12);
        const Strings choices = {"", kPieces[below(kPieces.size())], kPieces[below(kPieces.size())],
                                 text.substr(below(text.size() + 1), below(24)),
                                 std::string(1, static_cast<char>(below(256)))};
        text.replace(at, replaced, choices[below(choices.size())]);
    }

    std::mt19937 random_{1};
};

}  // namespace asctune
