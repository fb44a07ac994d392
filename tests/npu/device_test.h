// Runs a C++ function as a kernel on the virtual NPU.
#pragma once

#include <gmock/gmock.h>

#include <functional>

#include "npu/exec/core.h"
#include "npu/exec/device.h"

namespace asctune::npu {

class DeviceTest : public testing::Test, private Recorder {
protected:
    void launch(const std::function<void()>& body, uint32_t blocks = 1) {
        static constexpr Site kSite{"kernel", 1};
        const Kernel kernel{.name = "kernel", .site = &kSite, .vector_entry = [](const void* function) {
                                (*static_cast<const std::function<void()>*>(function))();
                            }};
        device.launch({.kernel = &kernel, .arguments = &body, .blocks = blocks});
    }

    /// Inside a kernel: puts values in UB, and returns a tensor over them.
    template <typename T>
    static Ref place(int64_t offset, const std::vector<T>& values) {
        Core& core = Core::current();
        const size_t bytes = values.size() * sizeof(T);
        std::memcpy(core.ub(offset), values.data(), bytes);
        core.shadow.define(offset, bytes);
        const auto begin = reinterpret_cast<uintptr_t>(core.ub(offset));
        return {begin, begin, begin + bytes, true};
    }

    template <typename T>
    static void fetch(int64_t offset, std::vector<T>& values) {
        std::memcpy(values.data(), Core::current().ub(offset), values.size() * sizeof(T));
    }

    RunRecord record;
    Device device{load_chip(default_chip_name(Arch::dav3510)), {.threads = 1}, *this};

private:
    void add(const LaunchRecord& launch) override { record.launches.push_back(launch); }
    void add(const Finding& finding) override {
        (finding.is_warning ? record.warnings : record.findings).push_back(finding);
    }
    void add(const Capture& capture) override { record.captures.push_back(capture); }
};

}  // namespace asctune::npu
