// driver/header/type_walk.h: bounds a recursion that spells a type out.
//
// The checker bounds what a type holds by value. But aliases can stack pointers to any depth, and name one type twice
// at each of many levels, and a header has to write out every use.
#pragma once

#include "support/limit.h"

namespace nx {

class TypeWalk {
 public:
  // One part of a type, for as long as it is being spelled.
  class Step {
   public:
    explicit Step(TypeWalk& walk) : walk_(walk) {
      constexpr u32 kDeepest = 2048, kMostSteps = 250'000;
      if (walk.depth_ == 0) walk.steps_ = 0;
      if (++walk.depth_ > kDeepest || ++walk.steps_ > kMostSteps) {
        throw LimitPassed(walk.location, "a type that this uses is too deep or has too many parts for a header",
                          "pass a `*u8` in its place");
      }
    }
    ~Step() { --walk_.depth_; }
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;

   private:
    TypeWalk& walk_;
  };

  Location location;  // of the declaration that is to blame

 private:
  u32 depth_ = 0;
  u32 steps_ = 0;
};

}  // namespace nx
