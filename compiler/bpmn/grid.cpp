#include "compiler/bpmn/grid.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace skald::compiler::bpmn {
namespace {

constexpr int gapWidth = 36;
constexpr int trackWidth = 16;
constexpr int rowGap = 24;

class Grid {
 public:
  Grid(std::vector<Figure>& figures, Process& process) : figures_{figures}, process_{process}, spots_(figures.size()) {}

  GridSize arrange(std::size_t lanes) {
    assignColumns();
    for (Figure& figure : figures_) shapeFigure(figure, process_);
    depths_.assign(lanes, std::vector<int>(2 * columns_.size()));
    for (const std::size_t figure : figuresBy([&](std::size_t one) { return spots_[one].column; })) {
      if (!spots_[figure].isPlaced) placeRowsFrom(figure);
    }
    GridSize size{measureColumns()};
    int top = 0;
    for (const std::vector<int>& depths : depths_) {
      laneTops_.push_back(top);
      top += size.laneHeights.emplace_back(std::ranges::max(depths) + rowGap);
    }
    for (std::size_t figure = 0; figure < figures_.size(); ++figure) moveToSpot(figure);
    for (const Run& run : runs_) route(run);
    return size;
  }

 private:
  struct Spot {
    std::size_t column = 0;
    int y = 0;  ///< Within its lane.
    bool isPlaced = false;
    std::optional<int> track;  ///< In the gap before it, for flows from other rows.
  };

  struct Column {
    int left = 0;  ///< How far labels stick out.
    int right = 0;
    int tracks = 0;
    int x = 0;
  };

  /// A flow, and the height at which it runs within its source's lane.
  struct Run {
    std::size_t source = 0;
    const Outlet* outlet = nullptr;
    int y = 0;
  };

  /// A part of a row in the cells from `first` to `last`. Cells are the gaps and columns in turn.
  struct Stretch {
    std::size_t first = 0;
    std::size_t last = 0;
    int above = 0;
    int below = 0;
  };

  [[nodiscard]] std::vector<std::size_t> figuresBy(const auto& key) const {
    std::vector<std::size_t> figures(figures_.size());
    std::iota(figures.begin(), figures.end(), 0);
    std::ranges::sort(figures, {}, [&](std::size_t figure) { return std::pair{key(figure), figure}; });
    return figures;
  }

  /// Marks the flows that close a loop, and gives an order in which all others lead forwards.
  std::vector<std::size_t> breakLoops() {
    enum class Visit : std::uint8_t { New, Open, Closed };
    std::vector<Visit> visits(figures_.size());
    std::vector<std::size_t> order;
    for (const std::size_t root :
         figuresBy([&](std::size_t one) { return figures_[one].element->kind != Kind::StartEvent; })) {
      if (visits[root] != Visit::New) continue;
      std::vector<std::pair<std::size_t, std::size_t>> path{{root, 0}};
      while (!path.empty()) {
        const auto [figure, next] = path.back();
        visits[figure] = next < figures_[figure].outlets.size() ? Visit::Open : Visit::Closed;
        if (visits[figure] == Visit::Closed) {
          order.push_back(figure);
          path.pop_back();
          continue;
        }
        Outlet& outlet = figures_[figure].outlets[path.back().second++];
        outlet.leadsBack = visits[outlet.target] == Visit::Open;
        if (visits[outlet.target] == Visit::New) path.emplace_back(outlet.target, 0);
      }
    }
    std::ranges::reverse(order);
    return order;
  }

  void assignColumns() {
    for (const std::size_t figure : breakLoops()) {
      const std::size_t column = spots_[figure].column;
      columns_.resize(std::max(columns_.size(), column + 1));
      for (const Outlet& outlet : figures_[figure].outlets) {
        if (!outlet.leadsBack) spots_[outlet.target].column = std::max(spots_[outlet.target].column, column + 1);
      }
    }
  }

  [[nodiscard]] std::size_t gapOf(std::size_t figure) const { return 2 * spots_[figure].column; }
  [[nodiscard]] std::size_t laneOf(std::size_t figure) const { return figures_[figure].element->lane; }

  void placeRowsFrom(std::size_t root) {
    std::vector<Run> waiting;
    placeRow({root}, waiting);
    while (!waiting.empty()) {
      const Run drop = waiting.back();
      waiting.pop_back();
      placeRow(drop, waiting);
    }
  }

  /// Starts with a drop, or without an outlet with a figure, and goes on to the right for as long as it can.
  void placeRow(const Run& start, std::vector<Run>& waiting) {
    const std::size_t lane = laneOf(start.source);
    std::vector<Stretch> stretches;
    std::vector<std::size_t> members;
    const std::size_t firstRun = runs_.size();
    for (Run run = start;;) {
      const std::size_t next = run.outlet != nullptr ? run.outlet->target : run.source;
      if (run.outlet != nullptr) {
        runs_.push_back(run);
        const std::size_t from = gapOf(run.source) + 1;
        stretches.push_back({std::min(from, gapOf(next)), std::max(from, gapOf(next))});
        if (members.empty()) stretches.push_back({from, from, rowLabelOf(run).height});
        if (spots_[next].isPlaced || laneOf(next) != lane) break;
      }
      const Figure& figure = figures_[next];
      spots_[next].isPlaced = true;
      members.push_back(next);
      stretches.push_back({gapOf(next), gapOf(next)});
      stretches.push_back({gapOf(next) + 1, gapOf(next) + 1, -figure.extent.y, figure.extent.bottom()});
      for (std::size_t count = figure.drops.size(); count > 0; --count)
        waiting.push_back({next, &figure.drops[count - 1]});
      if (!figure.straight) break;
      run = {next, &*figure.straight};
    }
    const int y = settle(stretches, depths_[lane]);
    for (const std::size_t member : members) spots_[member].y = y;
    for (Run& run : std::span{runs_}.subspan(firstRun)) run.y = y;
  }

  /// Puts a row as high as it fits, and gives that height.
  static int settle(const std::vector<Stretch>& stretches, std::vector<int>& depths) {
    int y = 0;
    for (const Stretch& stretch : stretches) {
      for (std::size_t cell = stretch.first; cell <= stretch.last; ++cell)
        y = std::max(y, depths[cell] + rowGap + stretch.above);
    }
    for (const Stretch& stretch : stretches) {
      for (std::size_t cell = stretch.first; cell <= stretch.last; ++cell)
        depths[cell] = std::max(depths[cell], y + stretch.below);
    }
    return y;
  }

  /// Of a drop whose figure has not placed its label.
  static Bounds rowLabelOf(const Run& run) {
    return run.outlet->flow->label ? Bounds{} : labelFor(run.outlet->flow->name);
  }

  [[nodiscard]] bool isLevel(const Run& run) const {
    return laneOf(run.source) == laneOf(run.outlet->target) && run.y == spots_[run.outlet->target].y;
  }

  /// The branches of a fork lie right below its join, so they can reach it from there.
  [[nodiscard]] bool joinsFromBelow(const Run& run) const {
    const Figure& target = figures_[run.outlet->target];
    return target.element->kind == Kind::ParallelGateway && target.drops.empty() && !run.outlet->leadsBack &&
           run.y > spots_[run.outlet->target].y;
  }

  int measureColumns() {
    for (const Run& run : runs_) {
      Spot& target = spots_[run.outlet->target];
      if (!isLevel(run) && !joinsFromBelow(run) && !target.track) target.track = columns_[target.column].tracks++;
    }
    for (std::size_t figure = 0; figure < figures_.size(); ++figure) {
      Column& column = columns_[spots_[figure].column];
      column.left = std::max(column.left, -figures_[figure].extent.x);
      column.right = std::max(column.right, figures_[figure].extent.right());
    }
    int x = 0;
    for (Column& column : columns_) {
      column.x = x + gapWidth + column.tracks * trackWidth + column.left;
      x = column.x + column.right;
    }
    return x + gapWidth;
  }

  [[nodiscard]] Point originOf(std::size_t figure) const {
    return {columns_[spots_[figure].column].x, laneTops_[laneOf(figure)] + spots_[figure].y};
  }

  void moveToSpot(std::size_t figure) {
    const Point origin = originOf(figure);
    for (Bounds* part : figures_[figure].parts) {
      part->x += origin.x;
      part->y += origin.y;
    }
  }

  void route(const Run& run) {
    const Point origin = originOf(run.source);
    const Point start{origin.x + run.outlet->point.x, origin.y + run.outlet->point.y};
    const Point end = originOf(run.outlet->target);
    const int y = laneTops_[laneOf(run.source)] + run.y;
    Flow& flow = *run.outlet->flow;
    if (const Bounds label = rowLabelOf(run); label.height > 0) {
      flow.label = {start.x + 6, y - label.height - 4, label.width, label.height};
    }
    flow.route = {start};
    if (y != start.y) flow.route.push_back({start.x, y});
    if (isLevel(run)) {
      flow.route.push_back(end);
    } else if (joinsFromBelow(run)) {
      const Bounds& join = figures_[run.outlet->target].element->bounds;
      flow.route.insert(flow.route.end(), {{join.centre().x, y}, {join.centre().x, join.bottom()}});
    } else {
      const Spot& target = spots_[run.outlet->target];
      const int x = end.x - columns_[target.column].left - gapWidth / 2 - 8 - *target.track * trackWidth;
      flow.route.insert(flow.route.end(), {{x, y}, {x, end.y}, end});
    }
  }

  std::vector<Figure>& figures_;
  Process& process_;
  std::vector<Spot> spots_;
  std::vector<Column> columns_;
  std::vector<std::vector<int>> depths_;  ///< How far down each cell of each lane is taken.
  std::vector<int> laneTops_;
  std::vector<Run> runs_;
};

}  // namespace

GridSize arrange(std::vector<Figure>& figures, Process& process, std::size_t lanes) {
  return Grid{figures, process}.arrange(lanes);
}

}  // namespace skald::compiler::bpmn
