// The C twin of perceptron.nx.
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

enum { INPUTS = 400, HIDDEN = 72, CLASSES = 10 };

typedef struct {
  int8_t* weights;
  int64_t inputs;
} Layer;

static Layer layer_of(int64_t inputs, int64_t outputs, Random* random) {
  int8_t* weights = calloc(inputs * outputs, 1);
  for (int64_t i = 0; i < inputs * outputs; i++) weights[i] = (int8_t)(random_below(random, 255) - 127);
  return (Layer){weights, inputs};
}

static void apply(Layer layer, int8_t* out, int64_t outputs, const int8_t* input) {
  for (int64_t neuron = 0; neuron < outputs; neuron++) {
    const int8_t* weights = layer.weights + neuron * layer.inputs;
    int32_t sum = 0;
    for (int64_t i = 0; i < layer.inputs; i++) sum += weights[i] * input[i];
    sum = sum >> 10 < 0 ? 0 : sum >> 10;
    out[neuron] = (int8_t)(sum > 127 ? 127 : sum);
  }
}

static int64_t strongest(const int8_t* scores, int64_t len) {
  int64_t best = 0;
  for (int64_t i = 0; i < len; i++)
    if (scores[i] > scores[best]) best = i;
  return best;
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  int64_t samples = atoll(argv[1]);
  Random random = {1};
  int8_t input[INPUTS] = {0}, hidden[HIDDEN], scores[CLASSES];
  Layer first = layer_of(INPUTS, HIDDEN, &random);
  Layer second = layer_of(HIDDEN, CLASSES, &random);

  uint32_t hash = 0;
  for (int64_t sample = 0; sample < samples; sample++) {
    for (int change = 0; change < 40; change++) {
      int8_t value = (int8_t)random_below(&random, 128);
      input[random_below(&random, INPUTS)] = value;
    }
    apply(first, hidden, HIDDEN, input);
    apply(second, scores, CLASSES, hidden);
    int64_t class = strongest(scores, CLASSES);
    hash = hash * 31 + (uint32_t)(128 * class + scores[class]);
  }
  printf("%08" PRIx32 "\n", hash);
  free(second.weights);
  free(first.weights);
  return 0;
}
