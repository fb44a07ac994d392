// The host's end of a `<<<>>>` expression.
#include "dialect/launch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <list>
#include <span>

#include "npu/abi/scalar.h"
#include "toolkit/runtime/call.h"
#include "toolkit/runtime/configuration.h"
#include "toolkit/runtime/graphs.h"
#include "toolkit/runtime/process.h"

namespace asctune::runtime {
namespace {

using dialect::KernelDescription;
using dialect::LaunchSettings;
using npu::FindingKind;

thread_local const LaunchSettings* innermost = nullptr;

/// The device may keep pointers to kernels and sites, so each lasts as long as the program.
class Registry {
public:
    static Registry& all() {
        static auto* const kRegistry = new Registry;
        return *kRegistry;
    }

    const npu::Site* site(const npu::Site& at) {
        const std::scoped_lock lock(mutex_);
        return &sites_.try_emplace({at.file, at.line}, at).first->second;
    }

    const npu::Kernel* kernel(const KernelDescription& described) {
        const dialect::KernelCode& code = described.vector != nullptr ? *described.vector : *described.cube;
        npu::Kernel kernel{.name = described.name,
                           .site = described.site,
                           .arch = described.arch,
                           .vector_entry = described.vector != nullptr ? described.vector->entry : nullptr,
                           .cube_entry = described.cube != nullptr ? described.cube->entry : nullptr,
                           .vector_cores_per_block = code.vector_cores_per_block,
                           .cube_cores_per_block = code.cube_cores_per_block,
                           .auto_sync = described.auto_sync,
                           .vf_fusion = described.vf_fusion,
                           .drops_cache = described.drops_cache,
                           .starts_at_once = described.starts_at_once};
        const std::scoped_lock lock(mutex_);
        return &kernels_.try_emplace(&described, std::move(kernel)).first->second;
    }

private:
    std::mutex mutex_;
    std::map<std::pair<const char*, uint32_t>, npu::Site> sites_;
    std::map<const KernelDescription*, npu::Kernel> kernels_;
};

/// A launch returns nothing, so only a finding tells the user that it did not happen.
std::shared_ptr<Context> context_for_launch(const void* stream, const npu::Site* site) {
    try {
        return context_of(stream);
    } catch (const Failure& failure) {
        refuse(ACL_ERROR_RT_PARAM_INVALID, site, "the kernel cannot start: " + failure.message,
               "call aclrtSetDevice and aclrtCreateStream before the launch");
    }
}

uint32_t blocks_in(npu::Dimensions grid) {
    return static_cast<uint32_t>(std::min<double>(1.0 * grid.x * grid.y * grid.z, UINT32_MAX));
}

/// The arguments of a captured launch, which outlast the caller's.
class SavedArguments {
public:
    SavedArguments(const dialect::ArgumentLayout& layout, const void* arguments) {
        auto* const packed = static_cast<std::byte*>(save(arguments, layout.bytes));
        for (const auto& [offset, bytes] : std::span(layout.indirect, layout.indirect_count)) {
            const void* address = nullptr;
            std::memcpy(&address, packed + offset, sizeof address);
            address = save(address, bytes);
            std::memcpy(packed + offset, &address, sizeof address);
        }
    }

    [[nodiscard]] const void* packed() const { return blocks_.front().data(); }

private:
    void* save(const void* data, size_t bytes) {
        auto& block = blocks_.emplace_back(bytes / sizeof(std::max_align_t) + 1);
        return std::memcpy(block.data(), data, bytes);
    }

    std::list<std::vector<std::max_align_t>> blocks_;
};

void run(npu::Launch launch, const void* stream) {
    launch.stacks = thread_stacks();
    const std::shared_ptr<Context> context = context_of(stream);
    Task task{"the kernel " + launch.kernel->name, launch.site};
    if (!card(context->card).launch(launch, &task.use)) {
        context->fault =
            launch.kernel->cube_entry != nullptr ? ACL_ERROR_RT_AICORE_EXCEPTION : ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;
    }
    asctune_running.site = nullptr;
    seal_cards();
    StreamOrder::all().submit(id_of(stream), std::move(task));
}

void launch(const KernelDescription& kernel, const void* arguments) {
    if (innermost == nullptr) {
        refuse(ACL_ERROR_RT_PARAM_INVALID, kernel.site,
               fmt::format("the kernel {} is called like a function", kernel.name),
               "launch it with <<<blocks, nullptr, stream>>>");
    }
    const LaunchSettings& settings = *innermost;
    const npu::Site* site = Registry::all().site(settings.site);
    if (settings.is_simt != kernel.is_simt) {
        refuse(ACL_ERROR_RT_PARAM_INVALID, site,
               fmt::format("the kernel {} was compiled {} --enable-simt", kernel.name,
                           kernel.is_simt ? "with" : "without"),
               "launch a SIMT kernel with <<<blocks, threads, bytes of UB, stream>>>, and any other with three values");
    }
    if (kernel.vector == nullptr && kernel.cube == nullptr) {
        refuse(ACL_ERROR_RT_PARAM_INVALID, site,
               fmt::format("the kernel {} was not compiled for the device", kernel.name),
               "do not hide a kernel, or the launch of a template kernel, from device code with #if");
    }
    context_for_launch(settings.stream, site);
    npu::Launch launch{
        .kernel = Registry::all().kernel(kernel),
        .arguments = arguments,
        .blocks = settings.is_simt ? blocks_in(settings.grid) : settings.blocks,
        .dynamic_ub_bytes = static_cast<uint32_t>(std::min<uint64_t>(settings.dynamic_ub_bytes, UINT32_MAX)),
        .site = site,
        .grid = settings.grid,
        .threads = settings.threads};
    auto* const stream = const_cast<void*>(settings.stream);
    if (!is_captured(stream)) return run(launch, stream);
    const dialect::KernelCode& code = kernel.vector != nullptr ? *kernel.vector : *kernel.cube;
    const auto saved = std::make_shared<SavedArguments>(*code.arguments, arguments);
    launch.arguments = saved->packed();
    capture(stream, kernel.name, [launch, saved](aclrtStream on) { run(launch, on); });
}

}  // namespace
}  // namespace asctune::runtime

namespace asctune::dialect {

LaunchSettings::LaunchSettings(npu::Site at, uint32_t block_count, uint64_t ub_bytes, const void* on_stream)
    : site(at),
      blocks(block_count),
      dynamic_ub_bytes(ub_bytes),
      stream(on_stream),
      outer_(std::exchange(runtime::innermost, this)) {}

LaunchSettings::~LaunchSettings() { runtime::innermost = outer_; }

}  // namespace asctune::dialect

void asctune_launch(const asctune::dialect::KernelDescription* description, const void* arguments) {
    asctune::runtime::acl_call([&](auto) { asctune::runtime::launch(*description, arguments); });
}
