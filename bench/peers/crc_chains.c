// bench/peers/crc_chains.c: CRC-32C of 16 KiB as three interleaved chains, the peer of std/hash/crc32c.nx.
#include <nmmintrin.h>
#include <stdint.h>

enum { kWords = 16384 / 8, kChainWords = kWords / 3 };

// What a chain's worth of zeros makes of each byte of a remainder.
static uint32_t shifted[4][256];

void crc_chains_prepare(void) {
  for (int place = 0; place < 4; ++place) {
    for (uint32_t byte = 0; byte < 256; ++byte) {
      uint64_t remainder = byte << 8 * place;
      for (int i = 0; i < kChainWords; ++i) remainder = _mm_crc32_u64(remainder, 0);
      shifted[place][byte] = (uint32_t)remainder;
    }
  }
}

static uint64_t shift(uint64_t remainder) {
  uint32_t sum = 0;
  for (int place = 0; place < 4; ++place) sum ^= shifted[place][(uint8_t)(remainder >> 8 * place)];
  return sum;
}

uint32_t crc_chains(uint32_t crc, const uint64_t* words) {
  uint64_t first = ~crc;
  uint64_t second = 0;
  uint64_t third = 0;
  for (int i = 0; i < kChainWords; ++i) {
    first = _mm_crc32_u64(first, words[i]);
    second = _mm_crc32_u64(second, words[kChainWords + i]);
    third = _mm_crc32_u64(third, words[2 * kChainWords + i]);
  }
  uint64_t remainder = shift(shift(first) ^ second) ^ third;
  for (int i = 3 * kChainWords; i < kWords; ++i) remainder = _mm_crc32_u64(remainder, words[i]);
  return ~(uint32_t)remainder;
}
