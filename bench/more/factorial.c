// The C twin of factorial.nx.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const uint64_t BASE = 1000000000;

typedef struct {
  uint32_t* limbs;
  int64_t len;
} Natural;

static void multiply(Natural* number, uint32_t factor) {
  uint64_t carry = 0;
  for (int64_t i = 0; i < number->len; i++) {
    uint64_t product = (uint64_t)number->limbs[i] * factor + carry;
    number->limbs[i] = (uint32_t)(product % BASE);
    carry = product / BASE;
  }
  if (carry != 0) number->limbs[number->len++] = (uint32_t)carry;
}

static int64_t digit_sum(Natural number) {
  int64_t sum = 0;
  for (int64_t i = 0; i < number.len; i++)
    for (uint32_t rest = number.limbs[i]; rest != 0; rest /= 10) sum += rest % 10;
  return sum;
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  int64_t n = atoll(argv[1]);
  Natural product = {calloc(n + 1, sizeof(uint32_t)), 1};
  product.limbs[0] = 1;
  for (int64_t factor = 2; factor <= n; factor++) multiply(&product, (uint32_t)factor);
  printf("%" PRId64 " limbs, digit sum %" PRId64 "\n", product.len, digit_sum(product));
  free(product.limbs);
  return 0;
}
