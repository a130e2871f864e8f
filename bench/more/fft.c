// The C twin of fft.nx.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  uint64_t state;
} Random;

static int64_t random_below(Random* random, int64_t bound) {
  random->state = random->state * 6364136223846793005u + 1442695040888963407u;
  return (int64_t)(random->state >> 33) % bound;
}

// gcc 12 fuses a complex product even with -ffp-contract=off, and so would do other arithmetic.
#if defined(__x86_64__) && !defined(__clang__)
#pragma GCC target("no-fma")
#endif

enum { POINTS = 2048 };

typedef struct {
  double re, im;
} Complex;

static Complex times(Complex a, Complex b) { return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

static void find_roots(Complex* roots, int64_t len) {
  Complex turn = {0.0, 1.0};
  for (int64_t parts = 4; parts < 2 * len; parts *= 2) {
    double cosine = sqrt((1.0 + turn.re) / 2.0);
    turn = (Complex){cosine, turn.im / (2.0 * cosine)};
  }
  roots[0] = (Complex){1.0, 0.0};
  for (int64_t i = 1; i < len; i++) roots[i] = times(roots[i - 1], turn);
}

static void reorder(Complex* points, int64_t len) {
  int64_t j = 0;
  for (int64_t i = 1; i < len; i++) {
    int64_t bit = len >> 1;
    for (; j & bit; bit >>= 1) j ^= bit;
    j |= bit;
    if (i < j) {
      Complex point = points[i];
      points[i] = points[j];
      points[j] = point;
    }
  }
}

static void transform(Complex* points, int64_t len, const Complex* roots) {
  reorder(points, len);
  for (int64_t half = 1; half < len; half *= 2) {
    int64_t stride = len / 2 / half;
    for (int64_t start = 0; start < len; start += 2 * half) {
      for (int64_t k = 0; k < half; k++) {
        Complex even = points[start + k], odd = times(points[start + k + half], roots[k * stride]);
        points[start + k] = (Complex){even.re + odd.re, even.im + odd.im};
        points[start + k + half] = (Complex){even.re - odd.re, even.im - odd.im};
      }
    }
  }
}

static void conjugate(Complex* points, int64_t len, double scale) {
  for (int64_t i = 0; i < len; i++) points[i] = (Complex){points[i].re * scale, points[i].im * -scale};
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  int64_t rounds = atoll(argv[1]);
  Complex *roots = calloc(POINTS / 2, sizeof(Complex)), *points = calloc(POINTS, sizeof(Complex));
  find_roots(roots, POINTS / 2);
  Random random = {1};
  for (int64_t i = 0; i < POINTS; i++) points[i].re = (double)random_below(&random, 1000);

  double peaks = 0.0;
  for (int64_t round = 0; round < rounds; round++) {
    transform(points, POINTS, roots);
    peaks += points[round % POINTS].re;
    conjugate(points, POINTS, 1.0);
    transform(points, POINTS, roots);
    conjugate(points, POINTS, 1.0 / POINTS);
  }
  printf("%.6f %.9f\n", peaks, points[1].re);
  free(points);
  free(roots);
  return 0;
}
