// The lines of a CAModel instruction dump, read one at a time.
#pragma once

#include <functional>
#include <optional>

#include "src/support/files.h"

namespace asctune {

/// The views last until the next line is read.
struct DumpRecord {
    int64_t cycle = 0;
    std::optional<int64_t> id;  ///< In program order. The 910B's lines have none.
    std::string_view pipe;
    std::string_view mnemonic;
    std::string_view operands;

    [[nodiscard]] bool is_vector_function() const { return pipe == "PUSHQ" && mnemonic == "VF"; }
};

/// Nothing for a line that is not an instruction, such as the closing banner.
std::optional<DumpRecord> parse_dump_line(std::string_view line);

/// Throws InputError for a file that cannot be read or has text but no instruction, and for a damaged VF line.
/// Returns the number of other lines, not counting blank ones and the banner.
size_t for_each_record(const fs::path& file, const std::function<void(const DumpRecord&)>& visit);

}  // namespace asctune
