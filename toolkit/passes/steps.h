// The steps that turn one translation unit into host code or into one core's code. plugin.cpp gives their order.
#pragma once

#include "toolkit/passes/llvm.h"

namespace asctune::passes {

/// What the driver says about this run of clang.
struct Job {
    std::string pass;     ///< "host", "vector" or "cube".
    std::string unit;     ///< Tells this translation unit from the others in a program.
    std::string headers;  ///< The toolkit's include folder.
    uint32_t arch = 0;
    bool auto_sync = true;
    bool vf_fusion = true;
    bool mixed_by_default = false;  ///< Whether a kernel that names no kind of core also runs on the cube core.
    bool keep_debug_info = false;
    bool branch_coverage = false;
    bool survey = false;
};

// The annotations of dialect/keywords.h.
inline constexpr llvm::StringLiteral kKernel = "asctune.kernel";
inline constexpr llvm::StringLiteral kCores = "asctune.cores";
inline constexpr llvm::StringLiteral kDeviceFunction = "asctune.device";
inline constexpr llvm::StringLiteral kVectorFunction = "asctune.vector";
inline constexpr llvm::StringLiteral kBlockLocal = "asctune.block-local";
inline constexpr llvm::StringLiteral kOnChip = "asctune.in.";

/// Turns annotations into attributes of the same name, and variables in on-chip memory into calls for their address.
void apply_annotations(llvm::Module& module, const Job& job);

/// Replaces the body of each kernel with a call to the runtime.
void make_launch_stubs(llvm::Module& module, const Job& job);
/// Gives each kernel that runs on this pass's core an entry that its stub can find.
void make_kernel_entries(llvm::Module& module, const Job& job);
/// The symbols of `make_kernel_entries` start with this.
inline constexpr llvm::StringLiteral kCodePrefix = "asctune.code.";
inline constexpr llvm::StringLiteral kEntryAttribute = "asctune.entry";

/// Removes all that no kernel reaches, and hides the rest from the other passes.
void isolate_device_code(llvm::Module& module, const Job& job);
void place_block_locals(llvm::Module& module, const Job& job);

/// Answers each call of `asctune_loop_iterations`.
void count_loop_iterations(llvm::Module& module, const Job& job);

void store_host_sites(llvm::Module& module, const Job& job);
void store_device_sites(llvm::Module& module, const Job& job);
void bracket_vector_functions(llvm::Module& module, const Job& job);

/// Sends the user's loads and stores through `asctune_raw_access`, unless they are known to stay private.
void hook_raw_accesses(llvm::Module& module, const Job& job);
/// Lets an access to the core's own stack skip the hook. Runs last, as it hinders optimisation.
void add_stack_tests(llvm::Module& module, const Job& job);

void report_branches(llvm::Module& module, const Job& job);
void add_survey(llvm::Module& module, const Job& job);
void fold_logarithms(llvm::Module& module, const Job& job);

void count_scalar_work(llvm::Module& module, const Job& job);

}  // namespace asctune::passes
