// What the mock drivers share. Each call is logged to the file $MOCK_LOG, and the one named in $MOCK_FAILS fails.
// A mock aborts if it is called against its API's rules.
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kMostBytes = 12 << 20, kKernelNanoseconds = 1500000 };

static inline bool fails(const char* call) {
  FILE* log = fopen(getenv("MOCK_LOG"), "a");
  fprintf(log, "%s\n", call);
  fclose(log);
  const char* chosen = getenv("MOCK_FAILS");
  return chosen != NULL && strcmp(chosen, call) == 0;
}

#define MAY_FAIL_WITH(result) \
  if (fails(__func__)) return (result)

// New memory is not zero.
static inline void* dirty_memory(size_t size) { return memset(malloc(size), 0xA5, size); }

// As docs/cuda-opencl-metal.md lays them out.
typedef struct {
  uint64_t unused_address;
  int64_t length;
  int64_t count;
  uint32_t amount;
  _Alignas(16) uint32_t blocks[4];
  uint32_t first_block[4];
} AddArguments;

// The kernel of launches.nx.
static inline void run_add(const AddArguments* arguments, uint32_t* trap, uint32_t* items, size_t across, size_t down) {
  assert(trap[0] == 0);
  for (size_t block = 0; block < across * down; ++block) {
    const uint32_t x = arguments->first_block[0] + block % across;
    const uint32_t y = arguments->first_block[1] + block / across;
    assert(x < arguments->blocks[0] && y < arguments->blocks[1]);
    for (uint32_t thread = 0; thread < 4; ++thread) {
      const int64_t i = (int64_t)(x + y) * 4 + thread;
      if (i >= arguments->count) continue;
      if (i < arguments->length) {
        items[i] += arguments->amount;
      } else if (trap[0] == 0) {
        memcpy(trap, (uint32_t[]){1, 0, thread, x, y, 0}, 6 * sizeof(uint32_t));
      }
    }
  }
}
