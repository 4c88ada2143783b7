// A thread block streams a tile along z, through a window in shared memory. A cell's divergence needs the
// faces above it, so a tile computes one more row, column and plane of faces than it writes.
#include "kernels/cells/cells_in_box.hpp"
#include "kernels/cuda/column_cut.hpp"
#include "kernels/cuda/flow/fused_stage.hpp"
#include "kernels/cuda/flow/stage_window.hpp"
#include "kernels/cuda/launcher.hpp"

namespace halocline::cuda {
namespace {

struct StageTask {
  flow::Momentum momentum;
  flow::SolverArrays solver;
  int tiles_across;
  ColumnCut cut;
};

template <class Window>
class StageThread {
 public:
  __device__ StageThread(const StageTask& task, int tile, typename Window::Memory& memory)
      : momentum_(task.momentum),
        solver_(task.solver),
        window_(momentum_,
                {tile % task.tiles_across * StageTile::width, tile / task.tiles_across * StageTile::height},
                memory) {}

  /// Planes count from the stage's first.
  __device__ void stream(int first, int end) const {
    const auto fetch = [&](int plane) {
      if (plane <= end + 1) window_.fetch(plane);
      __pipeline_commit();
    };
#pragma unroll 1
    for (int plane = first - 1; plane <= first + Window::planes_ahead; ++plane) fetch(plane);
    window_.copy_tables();
#pragma unroll 1
    for (int plane = first; plane <= end; ++plane) {
      __pipeline_wait_prior(Window::planes_ahead - 1);
      __syncthreads();
      fetch(plane + 1 + Window::planes_ahead);
      if (own_.y == StageTile::height) {
        take_rim(plane);
      } else if (own_.x < window_.columns() && own_.y < window_.rows()) {
        take_momentum(plane, plane < end);
        if (plane > first) take_divergence(plane - 1);
      }
    }
  }

 private:
  using Form = typename Window::Form;

  __device__ Site site_in_fields(int plane) const {
    return momentum_.cells.layout.site({stored_.x, stored_.y, momentum_.cells.first[2] + plane});
  }

  __device__ void take_rim(int plane) const {
    const int lane = own_.x;
    if (lane < window_.rows()) take_face<0>(window_.site({window_.columns(), lane}, plane));
    if (lane < window_.columns()) take_face<1>(window_.site({lane, window_.rows()}, plane));
  }

  template <int Axis>
  __device__ void take_face(const Site& site) const {
    window_.results()[Axis].template in<Form>()[site.offset] =
        momentum_.new_value(window_.inputs(), flow::FaceSite<Form, Axis>{window_.grid(), site});
  }

  __device__ void take_momentum(int plane, bool writes) const {
    const Site site = window_.site(own_, plane);
    const auto values = momentum_.new_values<Form>(window_.inputs(), window_.grid(), site);
    momentum_.store<Form>(values, window_.results(), site);
    if (writes) momentum_.store<Form>(values, momentum_.target, site_in_fields(plane));
  }

  __device__ void take_divergence(int plane) const {
    const Site site = window_.site(own_, plane);
    solver_.set_load(site_in_fields(plane),
                     flow::CellFlow<Form>::of(window_.results(), site).divergence(window_.grid(), site));
  }

  const flow::Momentum& momentum_;
  const flow::SolverArrays& solver_;
  Window window_;
  TilePlace own_{static_cast<int>(threadIdx.x), static_cast<int>(threadIdx.y)};
  TilePlace stored_{window_.stored(0, own_.x), window_.stored(1, own_.y)};  ///< The same in the fields.
};

template <class Window>
__global__ void __launch_bounds__(StageTile::threads, 1) take_stage(const __grid_constant__ StageTask task) {
  extern __shared__ int4 stage_memory[];
  const ColumnPiece piece = task.cut.piece(static_cast<int>(blockIdx.x));
  const StageThread<Window> thread(task, piece.column,
                                   *reinterpret_cast<typename Window::Memory*>(stage_memory));
  await_previous_kernel();
  thread.stream(piece.first_plane, piece.end_plane);
}

/// How many tiles the device holds at once.
template <class Window>
int wave_of(const Queue& queue) {
  static const int resident = Launcher<take_stage<Window>>::on(queue).resident_blocks(
      StageTile::threads, sizeof(typename Window::Memory));
  return resident * queue.multiprocessors;
}

template <class Window>
void launch_tiles(const Queue& queue, const flow::Momentum& momentum, const flow::SolverArrays& solver) {
  constexpr int start_planes = 3;
  const Coordinates& counts = momentum.cells.counts;
  const auto across = static_cast<int>(divide_up(counts[0], StageTile::width));
  const auto tiles = static_cast<int>(across * divide_up(counts[1], StageTile::height));
  const ColumnCut cut = best_column_cut(tiles, counts[2], wave_of<Window>(queue), start_planes);
  Launcher<take_stage<Window>>::on(queue).launch(
      queue, cut.pieces(), dim3(StageTile::width, StageTile::height + 1), sizeof(typename Window::Memory),
      StageTask{momentum, solver, across, cut});
}

/// Neither the cells nor those above them touch a wall, and their rows start on whole sectors.
Box clear_part_of(const flow::Momentum& momentum) {
  using flow::sector_cells;
  const CellLayout& layout = momentum.cells.layout;
  Box allowed;
  for (int axis = 0; axis < axis_count; ++axis) {
    const bool wraps_whole = layout.wraps[axis] && (axis > 0 || layout.extents[0] % sector_cells == 0);
    const int end = std::min(layout.extents[axis] - 1, momentum.grid.end_clear[axis]) - 1;
    allowed =
        wraps_whole ? allowed.with_range(axis, 0, layout.extents[axis]) : allowed.with_range(axis, 1, end);
  }
  const Box box = box_of(momentum.cells).intersection(allowed);
  return box.with_range(0, round_up(box.lower[0], sector_cells), box.upper[0] - box.upper[0] % sector_cells);
}

/// Any cells that are left over take launches of their own.
bool pays(const Box& fused, const Cells& all) {
  constexpr Index least_extent = 16;
  const Index least_cells = fused.volume() == all.volume() ? 1 << 17 : 1 << 20;
  return std::ranges::min(fused.extents()) >= least_extent && fused.volume() >= least_cells;
}

bool varies_only_along_x(const flow::StridedValues& field) {
  return field.row_stride == 0 && field.plane_stride == 0;
}

}  // namespace

Box fusible_cells(const Queue& queue, Precision precision, const flow::Momentum& momentum) {
  const Box box = clear_part_of(momentum);
  const bool offsets_fit = momentum.cells.layout.stride(2) <= std::numeric_limits<int>::max();
  if (!pays(box, momentum.cells) || !offsets_fit ||
      !std::ranges::all_of(momentum.inputs.forces, varies_only_along_x))
    return {};
  const int wave =
      with_real_type(precision, [&]<class Real>(Real) { return wave_of<StageWindow<Real>>(queue); });
  return wave > 0 ? box : Box{};
}

void launch_fused_stage(const Queue& queue, Precision precision, const flow::Momentum& momentum,
                        const flow::SolverArrays& solver) {
  with_real_type(precision,
                 [&]<class Real>(Real) { launch_tiles<StageWindow<Real>>(queue, momentum, solver); });
}

}  // namespace halocline::cuda
