// An executor's own tensors, the copies between views, and the second phase.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstring>
#include <set>

#include "framework/hosting.h"
#include "npu/numerics/integers.h"
#include "toolkit/runtime/aclnn/steps.h"
#include "toolkit/runtime/call.h"
#include "toolkit/runtime/operator_arguments.h"
#include "toolkit/runtime/process.h"

namespace asctune::aclnn {
namespace {

constexpr size_t kBlockBytes = 32;

/// Programs often run an executor twice, which on a card uses freed memory.
struct LiveExecutors {
    static LiveExecutors& all() {
        static auto* const kAll = new LiveExecutors;
        return *kAll;
    }

    std::mutex mutex;
    std::set<const aclOpExecutor*> known;
};

bool is_contiguous(const aclTensor& tensor) {
    const op::Strides plain = contiguous_strides(tensor.shape);
    for (size_t axis = 0; axis < plain.size(); ++axis) {
        if (tensor.shape[axis] > 1 && tensor.strides[axis] != plain[axis]) return tensor.IsEmpty();
    }
    return true;
}

/// The offset of each element from the first, in bytes.
std::vector<int64_t> offsets_in(const aclTensor& tensor) {
    std::vector<int64_t> offsets{0};
    for (size_t axis = tensor.strides.size(); axis-- > 0;) {
        const size_t known = offsets.size();
        const int64_t step = tensor.strides[axis] * ge::GetSizeInBytes(1, tensor.type);
        for (size_t i = known; i < known * tensor.shape[axis]; ++i) offsets.push_back(offsets[i - known] + step);
    }
    return offsets;
}

/// The bytes of the target that get undefined ones, when elements of `size` bytes move between these offsets.
std::vector<framework::Undefined> undefined_after_copy(const void* from, const std::vector<int64_t>& sources,
                                                       const std::vector<int64_t>& targets, int64_t size) {
    const auto [first, last] = std::ranges::minmax(sources);
    std::vector<framework::Undefined> parts = framework::undefined_in(from, first, last + size);
    std::ranges::sort(parts, {}, &framework::Undefined::end);
    std::vector<framework::Undefined> moved;
    for (size_t i = 0; i < sources.size(); ++i) {
        const auto part = std::ranges::upper_bound(parts, sources[i], {}, &framework::Undefined::end);
        if (part == parts.end() || part->begin >= sources[i] + size) continue;
        if (moved.empty() || moved.back().end != targets[i] || moved.back().cause != part->cause)
            moved.push_back({targets[i], targets[i], part->cause});
        moved.back().end += size;
    }
    return moved;
}

void copy_elements(const aclTensor& from, const aclTensor& to, aclrtStream stream) {
    const int64_t bytes = ge::GetSizeInBytes(from.Size(), from.type);
    if (is_contiguous(from) && is_contiguous(to)) {
        aclrtMemcpyAsync(to.GetData(), bytes, from.GetData(), bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
        return;
    }
    const int64_t size = ge::GetSizeInBytes(1, from.type);
    const std::vector<int64_t> sources = offsets_in(from);
    const std::vector<int64_t> targets = offsets_in(to);
    std::vector<framework::MemoryUse> uses{{from.GetData()}, {to.GetData()}};
    for (const int64_t offset : sources) uses[0].picked.push_back({offset, size, 0, 1});
    for (const int64_t offset : targets) uses[1].written.push_back({offset, size, 0, 1});
    const auto undefined = undefined_after_copy(from.GetData(), sources, targets, size);
    const bool has_run = framework::run_on_host(stream, "a copy between views", uses, [&] {
        for (size_t i = 0; i < sources.size(); ++i) {
            std::memcpy(static_cast<char*>(uses[1].memory) + targets[i],
                        static_cast<char*>(uses[0].memory) + sources[i], size);
        }
    });
    if (has_run) framework::mark_undefined(to.GetData(), undefined);
}

template <typename Element>
const aclTensor* tensor_of(const Array<Element>* list, op::DataType type, Steps& steps) {
    if (list == nullptr) return nullptr;
    const std::vector<double> values(list->elements.begin(), list->elements.end());
    return &steps.tensors.emplace_back(aclTensor{.shape = {std::ssize(values)},
                                                 .strides = {1},
                                                 .type = type,
                                                 .storage = steps.upload(runtime::bytes_of(values, type)),
                                                 .values = values});
}

}  // namespace

uint8_t* Steps::allocate(size_t bytes) {
    void* const address = framework::allocate(npu::round_up(std::max<size_t>(bytes, 1), kBlockBytes));
    if (address != nullptr) memory.emplace_back(address, framework::release);
    return static_cast<uint8_t*>(address);
}

uint8_t* Steps::upload(std::vector<uint8_t> bytes) {
    bytes.resize(npu::round_up(bytes.size(), kBlockBytes) + kBlockBytes);
    uint8_t* const address = allocate(bytes.size());
    write(address, std::move(bytes));
    return address;
}

void Steps::write(void* to, std::vector<uint8_t> bytes) {
    all.emplace_back([to, bytes = std::move(bytes)](aclrtStream stream, uint8_t* /*workspace*/) {
        framework::run_on_host(stream, "an operator's own copy",
                               {{.memory = to, .written = {{0, std::ssize(bytes), 0, 1}}}},
                               [&] { std::memcpy(to, bytes.data(), bytes.size()); });
    });
}

op::Strides contiguous_strides(const op::Shape& shape) {
    op::Strides strides(shape.GetDimNum(), 1);
    for (size_t axis = strides.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
    return strides;
}

void log_failure(aclnnStatus status, const char* format, ...) {
    std::array<char, 8192> message{};
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(message.data(), message.size(), format, arguments);
    va_end(arguments);
    fmt::print(stderr, "aclnn error {}: {}\n", status, message.data());
    runtime::remember({status, message.data()});
}

}  // namespace asctune::aclnn

using namespace asctune::aclnn;

aclOpExecutor::aclOpExecutor() : steps(std::make_shared<Steps>()) {
    const std::scoped_lock lock(LiveExecutors::all().mutex);
    LiveExecutors::all().known.insert(this);
}

aclOpExecutor::~aclOpExecutor() {
    const std::scoped_lock lock(LiveExecutors::all().mutex);
    LiveExecutors::all().known.erase(this);
}

aclTensor* aclOpExecutor::AllocTensor(const op::Shape& shape, op::DataType type, op::Format format) {
    void* const storage = steps->allocate(ge::GetSizeInBytes(shape.GetShapeSize(), type));
    if (storage == nullptr) return nullptr;
    return &steps->tensors.emplace_back(aclTensor{shape, contiguous_strides(shape), 0, type, format, storage});
}

const aclTensor* aclOpExecutor::ConvertToTensor(const aclIntArray* values, op::DataType type) {
    return tensor_of(values, type, *steps);
}

const aclTensor* aclOpExecutor::ConvertToTensor(const aclFloatArray* values, op::DataType type) {
    return tensor_of(values, type, *steps);
}

const aclTensor* aclOpExecutor::ConvertToTensor(const aclBoolArray* values, op::DataType type) {
    return tensor_of(values, type, *steps);
}

const aclTensor* aclOpExecutor::ConvertToTensor(const aclScalar* value, op::DataType type) {
    if (value == nullptr) return nullptr;
    if (type == value->type)
        return &steps->tensors.emplace_back(aclTensor{.type = type, .storage = steps->upload(value->bytes)});
    asctune::runtime::report(asctune::npu::FindingKind::unsupported, nullptr,
                             "asctune does not implement 'ConvertToTensor' from a scalar of another type", "");
    return nullptr;
}

uint64_t aclOpExecutor::GetWorkspaceSize() const { return steps->workspace_bytes; }

const aclTensor* l0op::Contiguous(const aclTensor* tensor, aclOpExecutor* executor) {
    if (tensor == nullptr || is_contiguous(*tensor)) return tensor;
    return ViewCopy(tensor, executor->AllocTensor(tensor->shape, tensor->type, tensor->format), executor);
}

const aclTensor* l0op::ViewCopy(const aclTensor* from, const aclTensor* to, aclOpExecutor* executor) {
    if (from == nullptr || to == nullptr || from->type != to->type || from->Size() != to->Size()) {
        log_failure(ACLNN_ERR_PARAM_INVALID, "ViewCopy needs two tensors of the same type and size");
        return nullptr;
    }
    if (from != to && !to->IsEmpty()) {
        executor->steps->all.emplace_back(
            [source = *from, target = *to](aclrtStream stream, uint8_t*) { copy_elements(source, target, stream); });
    }
    return to;
}

aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    return asctune::runtime::acl_call([&](const asctune::npu::Site* site) {
        if (const std::scoped_lock lock(LiveExecutors::all().mutex); !LiveExecutors::all().known.contains(executor)) {
            asctune::runtime::refuse(ACLNN_ERR_PARAM_INVALID, site, "the executor was never made, or has already run",
                                     "call the GetWorkspaceSize function before each run, and check its result");
        }
        const std::shared_ptr<Steps> steps = std::unique_ptr<aclOpExecutor>(executor)->steps;
        if (const uint64_t given = workspace == nullptr ? 0 : workspaceSize; given < steps->workspace_bytes) {
            asctune::runtime::refuse(ACLNN_ERR_PARAM_INVALID, site,
                                     fmt::format("the operator needs a workspace of {} bytes, and is given {}",
                                                 steps->workspace_bytes, given),
                                     "allocate the size that the GetWorkspaceSize function gives");
        }
        asctune::runtime::context_of(stream);
        const auto run = [steps, workspace](aclrtStream on) {
            for (const auto& step : steps->all) step(on, static_cast<uint8_t*>(workspace));
        };
        if (!asctune::framework::capture(stream, "an aclnn function", run)) run(stream);
    });
}
