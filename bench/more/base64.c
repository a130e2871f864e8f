// The C twin of base64.nx.
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  uint64_t state;
} Random;

static int64_t random_below(Random* random, int64_t bound) {
  random->state = random->state * 6364136223846793005u + 1442695040888963407u;
  return (int64_t)(random->state >> 33) % bound;
}

static const char ALPHABET[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
enum { GROUPS = 16000, DATA_LEN = 3 * GROUPS, TEXT_LEN = 4 * GROUPS, INVALID = 255 };

static void encode(uint8_t* text, const uint8_t* data, int64_t len) {
  int64_t at = 0;
  for (int64_t i = 0; i < len; i += 3) {
    uint32_t bits = (uint32_t)data[i] << 16 | (uint32_t)data[i + 1] << 8 | data[i + 2];
    text[at] = ALPHABET[bits >> 18];
    text[at + 1] = ALPHABET[bits >> 12 & 63];
    text[at + 2] = ALPHABET[bits >> 6 & 63];
    text[at + 3] = ALPHABET[bits & 63];
    at += 4;
  }
}

static bool decode(uint8_t* data, const uint8_t* text, int64_t len, const uint8_t* digits) {
  uint32_t bits = 0;
  int64_t count = 0, at = 0;
  for (int64_t i = 0; i < len; i++) {
    uint8_t digit = digits[text[i]];
    if (digit == INVALID) return false;
    bits = bits << 6 | digit;
    count += 6;
    if (count >= 8) {
      count -= 8;
      data[at++] = (uint8_t)(bits >> count);
    }
  }
  return true;
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  int64_t rounds = atoll(argv[1]);
  uint8_t digits[256];
  for (int i = 0; i < 256; i++) digits[i] = INVALID;
  for (int digit = 0; digit < 64; digit++) digits[(uint8_t)ALPHABET[digit]] = (uint8_t)digit;
  uint8_t *data = calloc(DATA_LEN, 1), *text = calloc(TEXT_LEN, 1);
  Random random = {1};
  for (int64_t i = 0; i < DATA_LEN; i++) data[i] = (uint8_t)random_below(&random, 256);

  uint32_t hash = 0;
  for (int64_t round = 0; round < rounds; round++) {
    data[random_below(&random, DATA_LEN)] += 1;
    encode(text, data, DATA_LEN);
    if (!decode(data, text, TEXT_LEN, digits)) return 1;
    hash = hash * 31 + text[random_below(&random, TEXT_LEN)];
  }
  for (int64_t i = 0; i < DATA_LEN; i++) hash = hash * 31 + data[i];
  printf("%08" PRIx32 "\n", hash);
  free(text);
  free(data);
  return 0;
}
