// The C twin of knapsack.nx.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  uint64_t state;
} Random;

static int64_t random_below(Random* random, int64_t bound) {
  random->state = random->state * 6364136223846793005u + 1442695040888963407u;
  return (int64_t)(random->state >> 33) % bound;
}

enum { CAPACITY = 8000 };

static int32_t max(int32_t a, int32_t b) { return a < b ? b : a; }

static void offer(int32_t* best, int64_t len, int64_t weight, int32_t value) {
  for (int64_t room = len - 1; room >= weight; room--) best[room] = max(best[room], best[room - weight] + value);
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  int64_t items = atoll(argv[1]);
  int32_t* best = calloc(CAPACITY + 1, sizeof(int32_t));
  Random random = {1};
  for (int64_t item = 0; item < items; item++) {
    int64_t weight = 1 + random_below(&random, 2000);
    offer(best, CAPACITY + 1, weight, (int32_t)(3 * weight + random_below(&random, 500)));
  }
  printf("%" PRId32 "\n", best[CAPACITY]);
  free(best);
  return 0;
}
