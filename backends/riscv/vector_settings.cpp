// backends/riscv/vector_settings.cpp: places `vsetvli` by forward dataflow over the labels of a function.
//
// It runs after register allocation, so spills and moves are seen too. Where a setting must change for an instruction
// that would accept several, the one that the next instructions want is chosen, and a loop's first setting is made
// ahead of the loop. Cost: linear for each level of loops.
#include <bit>

#include "backends/riscv/item.h"

namespace nx::riscv {
namespace {

constexpr u32 kLongestImmediateLength = 31;
constexpr u32 kTailAgnostic = 64;
constexpr u32 kMaskAgnostic = 128;

struct Setting {
  enum class State : u8 { Unreached, Known, Unknown };

  State state = State::Unreached;
  Shape shape;
  u8 length = kZero;  // the register that gave the length, if that is not the shape's

  bool operator==(const Setting&) const = default;
};

constexpr Setting kUnknownSetting{Setting::State::Unknown};

Setting setting_for(VectorNeed need) { return {Setting::State::Known, need.shape, need.length}; }

bool satisfies(Setting setting, VectorNeed need) {
  if (need.fit == Fit::Nothing) return true;
  if (setting.state != Setting::State::Known) return false;
  const Shape has = setting.shape;
  const Shape wants = need.shape;
  const bool is_whole = setting.length == kZero;
  switch (need.fit) {
    case Fit::Exact: return is_whole && has == wants;
    case Fit::Bytes: return is_whole && has.bytes() == wants.bytes();
    case Fit::Access: return is_whole && has.lanes >= wants.lanes && has.lanes <= wants.bytes();
    case Fit::LaneSize: return is_whole && has.lane_bytes == wants.lane_bytes;
    case Fit::Partial: return has == wants && setting.length == need.length;
    case Fit::Nothing:
    case Fit::Valid: break;
  }
  return true;
}

bool is_label(const Item& item) { return item.kind == Item::Kind::Label || item.kind == Item::Kind::TableLabel; }
bool is_jump(const Item& item) { return item.inst.opcode == Opcode::Jal || item.inst.opcode == Opcode::Jalr; }
bool never_falls_through(const Item& item) { return is_jump(item) && item.inst.regs[0] == kZero; }

// A callee or the kernel may leave any setting.
bool loses_setting(const Item& item) {
  const Opcode opcode = item.inst.opcode;
  return (is_jump(item) && item.inst.regs[0] != kZero) || opcode == Opcode::Ecall || opcode == Opcode::Vsetvli ||
         opcode == Opcode::Vsetivli || opcode == Opcode::Vsetvl;
}

class SettingPlacer {
 public:
  SettingPlacer(std::vector<Item>& items, u32 label_count)
      : items_(items), chosen_(items.size()), at_labels_(label_count) {}

  void run(std::vector<Item>& out) {
    choose_settings();
    while (propagate(nullptr)) {
    }
    propagate(&out);
  }

 private:
  // Walks backwards, so it meets a loop's end before its head.
  void choose_settings() {
    std::vector<u32> last_branch(at_labels_.size());
    Setting next = kUnknownSetting;
    u32 next_place = 0;
    for (auto place = static_cast<u32>(items_.size()); place-- > 0;) {
      Item& item = items_[place];
      if (loses_setting(item) || never_falls_through(item)) next = kUnknownSetting;
      if (item.kind == Item::Kind::Branch) last_branch[item.index] = std::max(last_branch[item.index], place);
      if (is_label(item) && next_place < last_branch[item.index] && next.state == Setting::State::Known &&
          next.length == kZero) {
        item.need = {Fit::Exact, next.shape};
      }
      if (item.need.fit == Fit::Nothing) continue;
      const bool is_borrowed = next.length == kZero && satisfies(next, item.need);
      next = chosen_[place] = is_borrowed ? next : setting_for(item.need);
      next_place = place;
    }
  }

  bool reach(u32 label, Setting setting) {
    Setting& known = at_labels_[label];
    if (setting.state == Setting::State::Unreached || known == setting || known == kUnknownSetting) return false;
    known = known.state == Setting::State::Unreached ? setting : kUnknownSetting;
    return true;
  }

  // Returns whether a label learnt something after the walk had passed it.
  bool propagate(std::vector<Item>* out) {
    bool changed = false;
    Setting current = kUnknownSetting;
    for (size_t place = 0; place < items_.size(); ++place) {
      const Item& item = items_[place];
      const bool is_dead_hoist = is_label(item) && current.state == Setting::State::Unreached;
      if (!is_dead_hoist && !satisfies(current, item.need)) {
        if (out != nullptr) add_setting(*out, current, chosen_[place]);
        current = chosen_[place];
      }
      if (out != nullptr) out->push_back(item.need.fit == Fit::Access ? suited(item, current.shape) : item);
      if (is_label(item)) {
        reach(item.index, item.kind == Item::Kind::TableLabel ? kUnknownSetting : current);
        current = at_labels_[item.index];
      } else if (item.kind == Item::Kind::Branch) {
        changed |= reach(item.index, current);
      }
      current = after(item, current);
    }
    return changed;
  }

  static Setting after(const Item& item, Setting before) {
    if (never_falls_through(item)) return {};
    const bool changes_length =
        before.length != kZero && info_of(item.inst.opcode).registers[0] == 'd' && item.inst.regs[0] == before.length;
    return loses_setting(item) || changes_length ? kUnknownSetting : before;
  }

  static Item suited(Item item, Shape shape) {
    if (item.kind != Item::Kind::Plain) return item;
    const Opcode narrowest = item.inst.opcode < Opcode::Vse8 ? Opcode::Vle8 : Opcode::Vse8;
    item.inst.opcode = variant(narrowest, static_cast<u32>(std::countr_zero(item.need.shape.bytes() / shape.lanes)));
    return item;
  }

  static void add_setting(std::vector<Item>& out, Setting from, Setting to) {
    const auto add = [&](Opcode opcode, Registers regs, u32 immediate) {
      out.push_back({.inst = {opcode, regs, false, static_cast<i32>(immediate)}});
    };
    const u32 type = agnostic_type(to.shape);
    if (to.length != kZero) {
      add(Opcode::Vsetvli, {kZero, to.length}, type & ~kTailAgnostic);
    } else if (from.state == Setting::State::Known && from.length == kZero && from.shape.lanes == to.shape.lanes) {
      add(Opcode::Vsetvli, {kZero, kZero}, type);
    } else if (to.shape.lanes <= kLongestImmediateLength) {
      add(Opcode::Vsetivli, {kZero, to.shape.lanes}, type);
    } else {
      add(Opcode::Addi, {kScratch, kZero}, to.shape.lanes);
      add(Opcode::Vsetvli, {kZero, kScratch}, type);
    }
  }

  std::vector<Item>& items_;
  std::vector<Setting> chosen_;  // for each item with a need, what to set if it is not met
  std::vector<Setting> at_labels_;
};

}  // namespace

u32 agnostic_type(Shape shape) {
  const auto group = static_cast<u32>(std::countr_zero(shape.bytes()) - std::countr_zero(kVectorRegisterBytes)) & 7;
  return group | static_cast<u32>(std::countr_zero(shape.lane_bytes)) << 3 | kTailAgnostic | kMaskAgnostic;
}

void place_vector_settings(std::vector<Item>& items, u32 label_count, std::vector<Item>& spare) {
  spare.clear();
  SettingPlacer(items, label_count).run(spare);
  items.swap(spare);
}

}  // namespace nx::riscv
