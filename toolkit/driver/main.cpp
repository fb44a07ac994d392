// `bisheng`: stands in for the vendor's compiler, and builds programs whose kernels run on the virtual NPU.
#include <fmt/format.h>

#include "toolkit/driver/build.h"
#include "toolkit/driver/installation.h"
#include "toolkit/driver/launchers.h"

namespace {

using namespace asctune::driver;

constexpr std::string_view kHelp =
    R"(Usage: bisheng FILE.asc [FILE...] --npu-arch=dav-3510|dav-2201 [-o OUTPUT] [OPTION...]

Builds an Ascend C program for asctune's virtual NPU.

  -c, -dc                         Make an object; with -dc, its device functions link across files
  -shared, -lib                   Make a shared or a static library
  -E                              Print the source as the vector core sees it
  -x asc                          Read the files that follow as Ascend C
  -g -O0                          Build for stepping through kernels in a debugger
  --cce-auto-sync=on|off          Whether the compiler's own synchronisation is modelled (on)
  --cce-simd-vf-fusion=true|false Whether vector functions are fused (true)
  --cce-no-dcache-flush           A kernel's end drops scalar stores that are still cached
  --launchers FILE FOLDER         Write the aclrtlaunch_*.h of the file's kernels, and print their functions

Other options are clang's.
)";

/// Build systems ask a compiler about itself before they use it.
bool is_query(const Arguments& arguments) {
    return arguments.size() == 1 && (arguments[0] == "--version" || arguments[0] == "-v" ||
                                     arguments[0].starts_with("-dump") || arguments[0].starts_with("-print-"));
}

void write_launchers(const fs::path& source, const fs::path& folder) {
    fs::create_directories(folder);
    for (const Launcher& launcher : make_launchers(read_file(source))) {
        write_file(folder / (launcher.name + ".h"), launcher.header);
        fmt::print("{}", launcher.definition);
    }
}

int drive(const Arguments& arguments) {
    if (arguments == Arguments{"--help"} || arguments == Arguments{"-help"}) {
        fmt::print("{}", kHelp);
        return EXIT_SUCCESS;
    }
    if (arguments.size() == 3 && arguments[0] == "--launchers") {
        write_launchers(arguments[1], arguments[2]);
        return EXIT_SUCCESS;
    }
    if (is_query(arguments)) return run({Installation().clang, arguments[0]});
    return build(parse_options(expand_response_files(arguments))) ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        return drive({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        std::fprintf(stderr, "bisheng: error: %s\n", error.what());
        return EXIT_FAILURE;
    }
}
