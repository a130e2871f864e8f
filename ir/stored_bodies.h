// ir/stored_bodies.h: loads bodies that already exist, for a `BodyProvider` that keeps them all in memory.
#pragma once

#include "ir/builder.h"
#include "ir/module.h"

namespace nx {

class StoredBodyLoader final : public BodyLoader {
 public:
  explicit StoredBodyLoader(const Pool<FuncId, Body>& bodies) : bodies_(bodies) {}
  void load(FuncId function, Builder& builder) override { builder.body() = bodies_[function]; }

 private:
  const Pool<FuncId, Body>& bodies_;
};

}  // namespace nx
