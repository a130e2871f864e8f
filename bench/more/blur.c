// The C twin of blur.nx.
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

enum { WIDTH = 323, HEIGHT = 101, PIXELS = WIDTH * HEIGHT };

static void blur(uint8_t* out, const uint8_t* image) {
  for (int64_t y = 1; y < HEIGHT - 1; y++) {
    const uint8_t *here = image + y * WIDTH, *above = here - WIDTH, *below = here + WIDTH;
    uint8_t* target = out + y * WIDTH;
    for (int64_t x = 1; x < WIDTH - 1; x++) {
      int32_t around = above[x] + below[x] + here[x - 1] + here[x + 1];
      target[x] = (uint8_t)((around + 4 * here[x] + 4) >> 3);
    }
  }
}

static void sharpen(uint8_t* image, const uint8_t* blurred, int64_t len) {
  for (int64_t i = 0; i < len; i++) {
    int32_t value = image[i] + (image[i] - blurred[i]) / 4;
    value = value < 0 ? 0 : value;
    image[i] = (uint8_t)(value > 255 ? 255 : value);
  }
}

static int32_t count_bright(const uint8_t* image, int64_t len) {
  int32_t count = 0;
  for (int64_t i = 0; i < len; i++)
    if (image[i] > 160) count++;
  return count;
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  int64_t rounds = atoll(argv[1]);
  uint8_t *image = calloc(PIXELS, 1), *blurred = calloc(PIXELS, 1);
  Random random = {1};
  for (int64_t i = 0; i < PIXELS; i++) image[i] = (uint8_t)random_below(&random, 256);

  int64_t bright = 0;
  for (int64_t round = 0; round < rounds; round++) {
    blur(blurred, image);
    sharpen(image, blurred, PIXELS);
    bright += count_bright(blurred, PIXELS);
  }
  uint32_t hash = 0;
  for (int64_t i = 0; i < PIXELS; i++) hash = hash * 31 + image[i];
  printf("bright %" PRId64 ", hash %08" PRIx32 "\n", bright, hash);
  free(blurred);
  free(image);
  return 0;
}
