// What a surveyed program reports: the ways that its code took, and the host's values at each launch.
#pragma once

#include <cstdint>

namespace asctune::npu {

/// One place in the user's code. toolkit/passes/survey.cpp emits an array of them for each pass of each source.
struct SurveySite {
    enum class Kind : uint32_t {  // NOLINT(performance-enum-size): the pass writes it as a word.
        condition,
        work,   ///< A stretch of code with a call in it.
        kernel  ///< The entry of one instance of a kernel.
    };

    const char* file;
    uint32_t line;
    uint32_t column;
    uint32_t ordinal;  ///< Tells apart the sites of one place. For a kernel it is a hash of the instance's name.
    Kind kind;
    uint32_t taken;  ///< Bit 0: it was false. Bit 1: it was true, or ran.
    double least_left;
    double most_left;
    double least_right;
    double most_right;
};

/// The words of a launch's notes.
enum class NoteKind : uint8_t {
    integer,
    real,
    type,
    buffer,  ///< A pointer.
    copy,    ///< A structure of the host, which an allocation may hold a copy of.
    opaque   ///< A value of any other type.
};
/// In place of the number of an allocation.
inline constexpr double kNullPointer = -1;
inline constexpr double kNotOnDevice = -2;

}  // namespace asctune::npu

extern "C" {
void asctune_survey_sites(asctune::npu::SurveySite* sites, uint32_t count, bool on_device);
/// `left` and `right` are what a comparison compared.
void asctune_survey_visit(asctune::npu::SurveySite* site, bool holds, double left, double right);

void asctune_note_launch(uint32_t site);
void asctune_note_number(uint32_t id, asctune::npu::NoteKind kind, double value);
void asctune_note_pointer(uint32_t id, const void* address);
void asctune_note_structure(uint32_t id, const void* address, uint64_t bytes);
}
