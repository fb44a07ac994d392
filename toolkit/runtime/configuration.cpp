#include "toolkit/runtime/configuration.h"

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "toolkit/runtime/call.h"

namespace asctune::runtime {
namespace {

npu::ThreadStacks stacks;

}  // namespace

void configure(const char* path) {
    npu::ThreadStacks sizes;
    // Nothing else in it matters here, so a file that cannot be read counts as empty.
    std::ostringstream text;
    if (path != nullptr) text << std::ifstream(path).rdbuf();
    const auto file = nlohmann::json::parse(text.str(), nullptr, false);
    const auto read = [&](const char* key, uint32_t& bytes) {
        const auto place = nlohmann::json::json_pointer("/StackSize") / key;
        if (!file.contains(place)) return;
        require(file[place].is_number_unsigned(), "a StackSize in aclInit's file is no number of bytes");
        bytes = std::min<uint64_t>(file[place].get<uint64_t>(), UINT32_MAX);
    };
    read("simt_stack_size", sizes.own);
    read("simt_divergence_stack_size", sizes.divergence);
    stacks = sizes;
}

npu::ThreadStacks thread_stacks() { return stacks; }

}  // namespace asctune::runtime
