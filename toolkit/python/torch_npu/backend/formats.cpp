#include "formats.h"

#include "torch_npu/csrc/core/npu/NPUFormat.h"

namespace asctune::pytorch {
namespace {

constexpr int64_t kTileRows = 16;

/// The batch, the columns and rows of tiles, and the rows and columns of one tile.
struct Tiles {
    explicit Tiles(const Layout& layout)
        : rows(layout.sizes.end()[-2]),
          columns(layout.sizes.back()),
          batch(c10::multiply_integers(layout.sizes.begin(), layout.sizes.end() - 2)),
          width(c10::elementSize(layout.type) == 1 ? 32 : 16),
          across((columns + width - 1) / width),
          down((rows + kTileRows - 1) / kTileRows) {}

    int64_t rows, columns, batch, width, across, down;
};

template <typename Copy>
void for_each_column(const Layout& layout, void* tiles, void* plain, const Copy& copy) {
    const Tiles shape(layout);
    const at::Tensor tiled =
        at::from_blob(tiles, {shape.batch, shape.across, shape.down * kTileRows, shape.width}, at::dtype(layout.type));
    const at::Tensor matrix = at::from_blob(plain, {shape.batch, shape.rows, shape.columns}, at::dtype(layout.type));
    for (int64_t column = 0; column < shape.across; ++column) {
        const at::Tensor part = matrix.slice(2, column * shape.width, (column + 1) * shape.width);
        copy(tiled.select(1, column).slice(1, 0, shape.rows).slice(2, 0, part.size(2)), part);
    }
}

std::vector<int64_t> tiled_sizes(const Layout& layout) {
    const Tiles shape(layout);
    std::vector<int64_t> sizes(layout.sizes.begin(), layout.sizes.end() - 2);
    sizes.insert(sizes.end(), {shape.across, shape.down, kTileRows, shape.width});
    return sizes;
}

}  // namespace

bool is_tiled(const at::Tensor& tensor) {
    const Layout* const layout = layout_of(tensor);
    return layout != nullptr && layout->format == ACL_FORMAT_FRACTAL_NZ;
}

void untile(const Layout& layout, void* tiles, void* plain) {
    for_each_column(layout, tiles, plain, [](const at::Tensor& tiled, const at::Tensor& part) { part.copy_(tiled); });
}

void tile(const Layout& layout, void* plain, void* tiles) {
    at::from_blob(tiles, tiled_sizes(layout), at::dtype(layout.type)).zero_();
    for_each_column(layout, tiles, plain, [](const at::Tensor& tiled, const at::Tensor& part) { tiled.copy_(part); });
}

std::vector<framework::Runs> runs_in_tiles(const Layout& layout) {
    const Tiles shape(layout);
    const auto size = static_cast<int64_t>(c10::elementSize(layout.type));
    const int64_t row = shape.width * size;
    std::vector<framework::Runs> runs;
    for (int64_t column = 0; column < shape.batch * shape.across; ++column) {
        const int64_t used = std::min(shape.width, shape.columns - column % shape.across * shape.width);
        runs.push_back({column * shape.down * kTileRows * row, used * size, row, shape.rows});
    }
    return runs;
}

}  // namespace asctune::pytorch

namespace at_npu::native {

using namespace asctune::pytorch;

int64_t get_npu_format(const at::Tensor& tensor) {
    TORCH_CHECK(torch_npu::utils::is_npu(tensor), "only a tensor on the NPU has a format");
    const Layout* const layout = layout_of(tensor);
    return layout == nullptr ? ACL_FORMAT_ND : layout->format;
}

std::vector<int64_t> get_npu_storage_sizes(const at::Tensor& tensor) {
    return is_tiled(tensor) ? tiled_sizes(*layout_of(tensor)) : tensor.sizes().vec();
}

at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format,
                             bool /*keep_format*/) {
    const bool is_plain = format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NCDHW;
    TORCH_CHECK_NOT_IMPLEMENTED(is_plain || (format == ACL_FORMAT_FRACTAL_NZ && sizes.size() >= 2),
                                "unsupported: asctune does not implement the format ", format, " for ", sizes);
    const Layout layout{format, sizes.vec(), options.dtype().toScalarType()};
    const at::Tensor tensor = at::empty(is_plain ? layout.sizes : tiled_sizes(layout), options);
    if (Layout* const own = layout_of(tensor)) *own = layout;
    tensor.unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
    return tensor;
}

at::Tensor npu_format_cast(const at::Tensor& tensor, int64_t format) {
    if (get_npu_format(tensor) == format) return tensor;
    return empty_with_format(tensor.sizes(), tensor.options(), format).copy_(tensor);
}

}  // namespace at_npu::native
