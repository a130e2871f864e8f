// The C half of abi.nx.
#include <stdint.h>
#include <stdio.h>

typedef struct {
  int32_t count;
  float scale;
} Mixed;

Mixed nx_floats(double a, float b, double c, float d, double e, float f, double g, float h, double i, float j);
void nx_report(uint32_t word);

int64_t c_counter = 41;

int64_t c_spread(int8_t a, uint8_t b, int16_t c, uint16_t d, int32_t e, uint32_t f, int64_t g, Mixed h, uint32_t i,
                 int8_t j) {
  return (int64_t)a + b + c + d + e + (f == 0xFFFFFFF0) + g + (int64_t)(h.count * h.scale) + (i == f) + j;
}

int main(void) {
  const Mixed mixed = nx_floats(1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
  nx_report(0xFFFFFFF0);
  printf("%d %.1f %ld\n", mixed.count, mixed.scale, (long)c_counter);
  return 0;
}
