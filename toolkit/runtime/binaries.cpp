// Kernels that a program loads from a binary. Such a binary is a shared object with a BinaryKernel for each.
#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <span>
#include <vector>

#include "dialect/launch.h"
#include "dialect/launchers.h"
#include "toolkit/runtime/call.h"
#include "toolkit/runtime/process.h"

namespace asctune::runtime {
namespace {

using npu::FindingKind, npu::Site;
using Bytes = std::vector<std::byte>;

constexpr size_t kArgumentAlignment = 8;

size_t aligned(size_t offset, size_t alignment) { return (offset + alignment - 1) / alignment * alignment; }

struct Binary {
    static Failure invalid() { return {ACL_ERROR_RT_PARAM_INVALID, "the binary is not loaded"}; }

    void* library = nullptr;  ///< Never closed, as the device keeps pointers to its kernels and lines.
};

struct Function {
    static Failure invalid() { return {ACL_ERROR_RT_PARAM_INVALID, "the handle is not from aclrtBinaryGetFunction"}; }

    std::string name;
    const void* binary = nullptr;
    const dialect::BinaryKernel* kernel = nullptr;
};

/// The bytes that a card would be sent.
struct ArgumentBlock {
    Bytes bytes;
    std::map<size_t, Bytes> placeholders;  ///< By the offset of the pointer that is to lead to them.
};

struct Arguments : ArgumentBlock {
    static Failure invalid() { return {ACL_ERROR_RT_PARAM_INVALID, "the handle is not from aclrtKernelArgsInit"}; }

    bool is_final = false;
};

struct Parameter {
    static Failure invalid() { return {ACL_ERROR_RT_PARAM_INVALID, "the handle is not that of an argument"}; }

    const void* arguments = nullptr;
    size_t offset = 0;
    size_t bytes = 0;
};

void* load(const std::string& file, const Site* site) {
    void* const library = ::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
        refuse(ACL_ERROR_RT_PARAM_INVALID, site, fmt::format("asctune cannot load this binary: {}", ::dlerror()),
               "build it with ascendc_fatbin_library under asctune's toolkit", FindingKind::unsupported);
    }
    return Handles<Binary>::all().add(std::make_shared<Binary>(Binary{library}));
}

void* append(aclrtArgsHandle handle, const void* value, size_t bytes) {
    const std::shared_ptr<Arguments> arguments = Handles<Arguments>::all().at(handle);
    require(value != nullptr && bytes > 0, "the argument is null or empty");
    require(!arguments->is_final, "aclrtKernelArgsFinalize has ended the list of arguments");
    const size_t offset = aligned(arguments->bytes.size(), kArgumentAlignment);
    arguments->bytes.resize(offset + bytes);
    std::memcpy(&arguments->bytes[offset], value, bytes);
    return Handles<Parameter>::all().add(std::make_shared<Parameter>(Parameter{handle, offset, bytes}));
}

Parameter parameter_of(aclrtArgsHandle arguments, aclrtParamHandle handle) {
    const Parameter parameter = *Handles<Parameter>::all().at(handle);
    require(parameter.arguments == arguments, "the argument belongs to another list");
    return parameter;
}

uint64_t dynamic_ub_bytes(const aclrtLaunchKernelCfg* config, const Site* site) {
    uint64_t bytes = 0;
    if (config == nullptr) return bytes;
    for (const aclrtLaunchKernelAttr& attribute : std::span(config->attrs, config->numAttrs)) {
        if (attribute.id == ACL_RT_LAUNCH_KERNEL_ATTR_DYN_UBUF_SIZE) bytes = attribute.value.dynUBufSize;
        if (attribute.id == ACL_RT_LAUNCH_KERNEL_ATTR_BLOCKDIM_OFFSET && attribute.value.blockDimOffset != 0)
            refuse(ACL_ERROR_RT_PARAM_INVALID, site, "asctune does not implement an offset of the block index", "",
                   FindingKind::unsupported);
    }
    return bytes;
}

/// What the three ways to launch share.
struct Launch {
    Launch(aclrtFuncHandle handle, uint32_t blocks, aclrtStream stream, const aclrtLaunchKernelCfg* config,
           const Site* at)
        : function(*Handles<Function>::all().at(handle)),
          site(at),
          settings(at != nullptr ? *at : Site{"", 0}, blocks, dynamic_ub_bytes(config, at), stream),
          device(card(context_of(stream)->card)) {
        Handles<Binary>::all().at(function.binary);
    }

    void run(ArgumentBlock block) const {
        std::vector<const void*> addresses;
        size_t end = 0;
        for (const auto& [bytes, alignment] :
             std::span(function.kernel->parameters, function.kernel->parameter_count)) {
            end = aligned(end, alignment) + bytes;
            if (end <= block.bytes.size()) addresses.push_back(&block.bytes[end - bytes]);
        }
        if (end > block.bytes.size()) {
            refuse(ACL_ERROR_RT_PARAM_INVALID, site,
                   fmt::format("the kernel {} takes {} bytes of arguments, but is given {}", function.name, end,
                               block.bytes.size()),
                   "pass one argument for each of its parameters");
        }
        std::vector<void*> copies;
        for (const auto& [offset, data] : block.placeholders) {
            require(!data.empty(), "a placeholder has no buffer");
            void* const copy = copies.emplace_back(device.allocate(data.size(), site));
            require(copy != nullptr, "device memory is exhausted", ACL_ERROR_RT_MEMORY_ALLOCATION);
            device.copy_to_device(copy, data.data(), data.size(), site);
            std::memcpy(&block.bytes[offset], static_cast<const void*>(&copy), sizeof copy);
        }
        function.kernel->call(addresses.data());
        for (void* const copy : copies) {
            StreamOrder::all().forget(device.allocation_at(copy));
            device.release(copy, site);
        }
    }

    Function function;
    const Site* site;
    dialect::LaunchSettings settings;
    npu::Device& device;
};

}  // namespace
}  // namespace asctune::runtime

using namespace asctune::runtime;

aclError aclrtBinaryLoadFromFile(const char* binPath, aclrtBinaryLoadOptions* /*options*/, aclrtBinHandle* binHandle) {
    return acl_call([&](const Site* site) {
        std::error_code ignored;
        require(binPath != nullptr && std::filesystem::is_regular_file(binPath, ignored), "there is no such file",
                ACL_ERROR_INVALID_FILE);
        output(binHandle) = load(std::filesystem::absolute(binPath), site);
    });
}

aclError aclrtBinaryLoadFromData(const void* data, size_t length, const aclrtBinaryLoadOptions* /*options*/,
                                 aclrtBinHandle* binHandle) {
    return acl_call([&](const Site* site) {
        require(data != nullptr && length > 0, "the binary is null or empty");
        // It stays open, as the loader would take another binary under the same name for this one.
        const int file = ::memfd_create("kernels", MFD_CLOEXEC);
        require(file >= 0 && ::write(file, data, length) == static_cast<ssize_t>(length), "host memory is exhausted",
                ACL_ERROR_BAD_ALLOC);
        output(binHandle) = load(fmt::format("/proc/self/fd/{}", file), site);
    });
}

aclError aclrtBinaryUnLoad(aclrtBinHandle binHandle) {
    return acl_call([&](auto) { Handles<Binary>::all().remove(binHandle); });
}

aclError aclrtBinaryGetFunction(aclrtBinHandle binHandle, const char* kernelName, aclrtFuncHandle* funcHandle) {
    return acl_call([&](auto) {
        require(kernelName != nullptr, "the name is null");
        const std::string symbol = fmt::format("asctune_binary_{}", kernelName);
        const auto* const kernel = static_cast<const asctune::dialect::BinaryKernel*>(
            ::dlsym(Handles<Binary>::all().at(binHandle)->library, symbol.c_str()));
        require(kernel != nullptr, "the binary has no kernel of this name", ACL_ERROR_RT_PARAM_INVALID);
        output(funcHandle) =
            Handles<Function>::all().add(std::make_shared<Function>(Function{kernelName, binHandle, kernel}));
    });
}

aclError aclrtKernelArgsInit(aclrtFuncHandle funcHandle, aclrtArgsHandle* argsHandle) {
    return acl_call([&](auto) {
        Handles<Function>::all().at(funcHandle);
        output(argsHandle) = Handles<Arguments>::all().add(std::make_shared<Arguments>());
    });
}

aclError aclrtKernelArgsAppend(aclrtArgsHandle argsHandle, void* param, size_t paramSize,
                               aclrtParamHandle* paramHandle) {
    return acl_call([&](auto) { output(paramHandle) = append(argsHandle, param, paramSize); });
}

aclError aclrtKernelArgsAppendPlaceHolder(aclrtArgsHandle argsHandle, aclrtParamHandle* paramHandle) {
    return acl_call([&](auto) {
        const uint64_t address = 0;
        output(paramHandle) = append(argsHandle, &address, sizeof address);
        Handles<Arguments>::all().at(argsHandle)->placeholders[parameter_of(argsHandle, *paramHandle).offset];
    });
}

aclError aclrtKernelArgsGetPlaceHolderBuffer(aclrtArgsHandle argsHandle, aclrtParamHandle paramHandle, size_t dataSize,
                                             void** bufferAddr) {
    return acl_call([&](auto) {
        auto& placeholders = Handles<Arguments>::all().at(argsHandle)->placeholders;
        const auto found = placeholders.find(parameter_of(argsHandle, paramHandle).offset);
        require(found != placeholders.end() && dataSize > 0, "the argument is no placeholder, or the size is 0");
        found->second.resize(dataSize);
        output(bufferAddr) = found->second.data();
    });
}

aclError aclrtKernelArgsParaUpdate(aclrtArgsHandle argsHandle, aclrtParamHandle paramHandle, void* param,
                                   size_t paramSize) {
    return acl_call([&](auto) {
        const std::shared_ptr<Arguments> arguments = Handles<Arguments>::all().at(argsHandle);
        const Parameter parameter = parameter_of(argsHandle, paramHandle);
        require(param != nullptr && paramSize == parameter.bytes, "the argument is null, or its size has changed");
        std::memcpy(&arguments->bytes[parameter.offset], param, paramSize);
        arguments->is_final = false;
    });
}

aclError aclrtKernelArgsFinalize(aclrtArgsHandle argsHandle) {
    return acl_call([&](auto) { Handles<Arguments>::all().at(argsHandle)->is_final = true; });
}

aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle funcHandle, uint32_t numBlocks, aclrtStream stream,
                                     aclrtLaunchKernelCfg* cfg, aclrtArgsHandle argsHandle, void* /*reserve*/) {
    return acl_call([&](const Site* site) {
        const std::shared_ptr<Arguments> arguments = Handles<Arguments>::all().at(argsHandle);
        if (!arguments->is_final) {
            refuse(ACL_ERROR_RT_PARAM_INVALID, site, "the kernel's list of arguments is not finished",
                   "call aclrtKernelArgsFinalize after the last change to it");
        }
        Launch(funcHandle, numBlocks, stream, cfg, site).run(static_cast<const ArgumentBlock&>(*arguments));
    });
}

aclError aclrtLaunchKernelWithHostArgs(aclrtFuncHandle funcHandle, uint32_t numBlocks, aclrtStream stream,
                                       aclrtLaunchKernelCfg* cfg, void* hostArgs, size_t argsSize,
                                       aclrtPlaceHolderInfo* placeHolderArray, size_t placeHolderNum) {
    return acl_call([&](const Site* site) {
        require(hostArgs != nullptr && (placeHolderArray != nullptr || placeHolderNum == 0), "a pointer is null");
        const auto* const bytes = static_cast<const std::byte*>(hostArgs);
        ArgumentBlock block{{bytes, bytes + argsSize}};
        for (const aclrtPlaceHolderInfo& each : std::span(placeHolderArray, placeHolderNum)) {
            require(each.addrOffset + sizeof(void*) <= argsSize && each.dataOffset < argsSize,
                    "a placeholder lies outside the arguments");
            block.placeholders[each.addrOffset] = {bytes + each.dataOffset, bytes + argsSize};
        }
        Launch(funcHandle, numBlocks, stream, cfg, site).run(std::move(block));
    });
}

aclError aclrtLaunchKernelWithArgsArray(void* func, uint32_t numBlocks, aclrtStream stream, aclrtLaunchKernelCfg* cfg,
                                        void** args) {
    return acl_call([&](const Site* site) {
        const Launch launch(func, numBlocks, stream, cfg, site);
        require(args != nullptr || launch.function.kernel->parameter_count == 0, "the arguments are null");
        launch.function.kernel->call(args);
    });
}
