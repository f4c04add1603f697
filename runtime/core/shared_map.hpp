#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "runtime/core/prefetch.hpp"

namespace skald {

/// An ordered map whose copies share structure: a B+ tree that copies a node only when it is changed while shared.
/// That makes rollback a pointer swap, and lets `diff` find what a step changed without visiting the rest.
/// Any change invalidates iterators and pointers into this map, but not into its copies.
template <class Key, class Mapped>
class SharedMap {
  struct Node;
  using NodePointer = boost::intrusive_ptr<Node>;  // Unlike `shared_ptr`, its `use_count` synchronises.

 public:
  struct Entry {
    Key key;
    Mapped value;
  };

  class Iterator {
   public:
    using value_type = Entry;
    using difference_type = std::ptrdiff_t;

    const Entry& operator*() const { return *entry_; }
    const Entry* operator->() const { return entry_; }
    Iterator& operator++() {
      ++position_;
      if (++entry_ == leafEnd_) seek();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return entry_ == nullptr; }

   private:
    friend SharedMap;
    Iterator(const SharedMap& map, std::size_t position) : map_{&map}, position_{position} { seek(); }
    void seek() {
      entry_ = nullptr;
      if (position_ >= map_->size()) return;
      const std::span<const Entry> run = map_->runFrom(position_);
      entry_ = run.data();
      leafEnd_ = entry_ + run.size();
    }

    const SharedMap* map_;
    std::size_t position_;
    const Entry* entry_ = nullptr;
    const Entry* leafEnd_ = nullptr;
  };

  [[nodiscard]] std::size_t size() const { return root_ ? root_->size() : 0; }
  [[nodiscard]] bool empty() const { return !root_; }
  [[nodiscard]] Iterator begin() const { return {*this, 0}; }
  [[nodiscard]] std::default_sentinel_t end() const { return {}; }
  [[nodiscard]] bool sharesAllWith(const SharedMap& other) const { return root_ == other.root_; }
  void prefetch() const {
    if (root_) prefetchBytes(root_.get(), sizeof(Node));
  }

  /// The entry at `position` in key order, which must be below `size()`.
  [[nodiscard]] const Entry& at(std::size_t position) const { return runFrom(position).front(); }
  /// That entry, and those that follow it in memory.
  [[nodiscard]] std::span<const Entry> runFrom(std::size_t position) const {
    const Node* node = root_.get();
    while (!node->isLeaf()) {
      const Child* child = node->children.data();
      for (; position >= child->size; ++child) position -= child->size;
      node = child->node.get();
    }
    return {node->entries.data() + position, node->entries.size() - position};
  }
  /// The map must not be empty.
  [[nodiscard]] const Entry& last() const {
    const Node* node = root_.get();
    while (!node->isLeaf()) node = node->children.back().node.get();
    return node->entries.back();
  }

  [[nodiscard]] const Mapped* find(const Key& key) const {
    const Entry* entry = firstFrom(key);
    return entry != nullptr && !(key < entry->key) ? &entry->value : nullptr;
  }
  [[nodiscard]] bool contains(const Key& key) const { return find(key) != nullptr; }

  /// The first entry whose key is not less than `key`, or null.
  [[nodiscard]] const Entry* firstFrom(const Key& key) const {
    const Node* node = root_.get();
    if (node == nullptr) return nullptr;
    const Node* following = nullptr;
    while (!node->isLeaf()) {
      const std::size_t child = node->childFor(key);
      if (child + 1 < node->children.size()) following = node->children[child + 1].node.get();
      node = node->children[child].node.get();
    }
    const std::size_t offset = node->offsetFor(key);
    if (offset < node->entries.size()) return &node->entries[offset];
    if (following == nullptr) return nullptr;
    while (!following->isLeaf()) following = following->children.front().node.get();
    return &following->entries.front();
  }

  /// The value under `key`, unshared so that it can be changed, or null.
  [[nodiscard]] Mapped* edit(const Key& key) {
    if (!root_) return nullptr;
    Node* node = &own(root_);
    while (!node->isLeaf()) node = &own(node->children[node->childFor(key)].node);
    const std::size_t offset = node->offsetFor(key);
    return node->holds(offset, key) ? &node->entries[offset].value : nullptr;
  }

  /// Inserts or replaces.
  void set(Key key, const Mapped& value) { set(std::move(key), Mapped{value}); }
  void set(Key key, Mapped&& value) {
    if (!root_) root_ = new Node;
    NodePointer sibling = insert(own(root_), key, value);
    if (!sibling) return;
    NodePointer parent = new Node;
    parent->children.push_back(childOf(std::move(root_)));
    parent->children.push_back(childOf(std::move(sibling)));
    root_ = std::move(parent);
  }

  /// `key` must not refer into this map.
  bool erase(const Key& key) {
    if (!contains(key)) return false;
    remove(own(root_), key);
    while (root_->children.size() == 1) root_ = NodePointer{root_->children.front().node};
    if (root_->children.empty() && root_->entries.empty()) root_.reset();
    return true;
  }

  /// Calls `visit(key, oldValue, newValue)` in key order for each entry outside the structure that the maps share.
  /// A null value means that the key is absent on that side. Unchanged neighbours of a change are visited too.
  template <class Visit>
  static void diff(const SharedMap& before, const SharedMap& after, Visit visit) {
    Frontier left{before.root_.get()};
    Frontier right{after.root_.get()};
    while (!left.done() || !right.done()) {
      if (left.subtree() != nullptr && left.subtree() == right.subtree()) {
        left.skip();
        right.skip();
      } else if (left.subtree() != nullptr || right.subtree() != nullptr) {
        (left.subtreeSize() >= right.subtreeSize() ? left : right).open();
      } else if (right.done() || (!left.done() && left.entry->key < right.entry->key)) {
        const Entry& removed = *left.entry++;
        visit(removed.key, &removed.value, static_cast<const Mapped*>(nullptr));
      } else if (left.done() || right.entry->key < left.entry->key) {
        const Entry& added = *right.entry++;
        visit(added.key, static_cast<const Mapped*>(nullptr), &added.value);
      } else {
        const Entry& kept = *right.entry++;
        visit(kept.key, &(left.entry++)->value, &kept.value);
      }
    }
  }

 private:
  static constexpr std::size_t fanOut = 24;
  static constexpr std::size_t usualEntries = 3;  // most maps are this small, and take one allocation

  struct Child {
    Key lowest;  // no key below the child is less; the first child's is never consulted
    std::size_t size;
    NodePointer node;
  };

  struct Node : boost::intrusive_ref_counter<Node> {
    std::vector<Child> children;
    boost::container::small_vector<Entry, usualEntries> entries;

    [[nodiscard]] bool isLeaf() const { return children.empty(); }
    [[nodiscard]] std::size_t size() const {
      std::size_t total = entries.size();
      for (const Child& child : children) total += child.size;
      return total;
    }
    [[nodiscard]] std::size_t childFor(const Key& key) const {
      if (!(key < children.back().lowest)) return children.size() - 1;
      const auto above = std::partition_point(children.begin() + 1, children.end(),
                                              [&](const Child& child) { return !(key < child.lowest); });
      return static_cast<std::size_t>(above - children.begin()) - 1;
    }
    [[nodiscard]] std::size_t offsetFor(const Key& key) const {
      if (entries.empty() || entries.back().key < key) return entries.size();
      if (!(key < entries.back().key)) return entries.size() - 1;  // the newest is wanted most often
      const auto found =
          std::partition_point(entries.begin(), entries.end(), [&](const Entry& entry) { return entry.key < key; });
      return static_cast<std::size_t>(found - entries.begin());
    }
    [[nodiscard]] bool holds(std::size_t offset, const Key& key) const {
      return offset < entries.size() && !(key < entries[offset].key);
    }
  };

  /// What `diff` has yet to visit on one side: the rest of an open leaf, then closed subtrees.
  struct Frontier {
    std::vector<const Node*> closed;
    const Entry* entry = nullptr;
    const Entry* leafEnd = nullptr;

    explicit Frontier(const Node* root) {
      if (root != nullptr) closed.push_back(root);
    }
    [[nodiscard]] bool done() const { return entry == leafEnd && closed.empty(); }
    [[nodiscard]] const Node* subtree() const { return entry == leafEnd && !closed.empty() ? closed.back() : nullptr; }
    [[nodiscard]] std::size_t subtreeSize() const { return subtree() != nullptr ? subtree()->size() : 0; }
    void skip() { closed.pop_back(); }
    void open() {
      const Node* node = closed.back();
      closed.pop_back();
      entry = node->entries.data();
      leafEnd = entry + node->entries.size();
      for (std::size_t child = node->children.size(); child-- > 0;) closed.push_back(node->children[child].node.get());
    }
  };

  static Node& own(NodePointer& node) { return node->use_count() == 1 ? *node : unshare(node); }
  static Node& unshare(NodePointer& node) {
    NodePointer copy = new Node;
    if (node->isLeaf()) copy->entries.reserve(node->entries.size() + 1);  // as one is often added next
    copy->entries.assign(node->entries.begin(), node->entries.end());
    copy->children = node->children;
    node = std::move(copy);
    return *node;
  }

  static Child childOf(NodePointer node) {
    return {node->isLeaf() ? node->entries.front().key : node->children.front().lowest, node->size(), std::move(node)};
  }

  /// Moves the upper half of an overfull node to a new one. Appends leave the old one full, as lists only append.
  template <class Items>
  static NodePointer split(Node& node, Items Node::* items, std::size_t added) {
    Items& source = node.*items;
    if (source.size() <= fanOut) return nullptr;
    const auto middle = source.begin() + static_cast<std::ptrdiff_t>(added == fanOut ? fanOut : fanOut / 2);
    NodePointer sibling = new Node;
    ((*sibling).*items).assign(std::make_move_iterator(middle), std::make_move_iterator(source.end()));
    source.erase(middle, source.end());
    return sibling;
  }

  static NodePointer insert(Node& node, Key& key, Mapped& value) {
    if (node.isLeaf()) {
      const std::size_t offset = node.offsetFor(key);
      if (node.holds(offset, key)) {
        node.entries[offset].value = std::move(value);
        return nullptr;
      }
      node.entries.emplace(node.entries.begin() + static_cast<std::ptrdiff_t>(offset), std::move(key),
                           std::move(value));
      return split(node, &Node::entries, offset);
    }
    const std::size_t index = node.childFor(key);
    Child& child = node.children[index];
    NodePointer sibling = insert(own(child.node), key, value);
    child.size = child.node->size();
    if (!sibling) return nullptr;
    node.children.insert(node.children.begin() + static_cast<std::ptrdiff_t>(index) + 1, childOf(std::move(sibling)));
    return split(node, &Node::children, index + 1);
  }

  /// Nodes are dropped when empty and never merged: the depth stays that of the map at its largest.
  static void remove(Node& node, const Key& key) {
    if (node.isLeaf()) {
      node.entries.erase(node.entries.begin() + static_cast<std::ptrdiff_t>(node.offsetFor(key)));
      return;
    }
    const auto child = node.children.begin() + static_cast<std::ptrdiff_t>(node.childFor(key));
    if (--child->size == 0) {
      node.children.erase(child);
    } else {
      remove(own(child->node), key);
    }
  }

  NodePointer root_;
};

}  // namespace skald
