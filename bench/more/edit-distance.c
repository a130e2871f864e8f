// The C twin of edit-distance.nx.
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

static int32_t min(int32_t a, int32_t b) { return b < a ? b : a; }

static uint8_t* random_text(int64_t len, Random* random) {
  uint8_t* text = calloc(len, 1);
  for (int64_t i = 0; i < len; i++) text[i] = "ACGT"[random_below(random, 4)];
  return text;
}

static int32_t edit_distance(const uint8_t* a, int64_t a_len, const uint8_t* b, int64_t b_len) {
  int32_t* row = calloc(b_len + 1, sizeof(int32_t));
  for (int64_t j = 0; j <= b_len; j++) row[j] = (int32_t)j;
  for (int64_t i = 0; i < a_len; i++) {
    uint8_t letter = a[i];
    int32_t diagonal = row[0];
    row[0] = (int32_t)i + 1;
    for (int64_t j = 0; j < b_len; j++) {
      int32_t replaced = diagonal + (letter != b[j]);
      diagonal = row[j + 1];
      row[j + 1] = min(replaced, min(diagonal, row[j]) + 1);
    }
  }
  int32_t distance = row[b_len];
  free(row);
  return distance;
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  int64_t len = atoll(argv[1]);
  Random random = {1};
  uint8_t* a = random_text(len, &random);
  uint8_t* b = random_text(len, &random);
  printf("%" PRId32 "\n", edit_distance(a, len, b, len));
  free(b);
  free(a);
  return 0;
}
