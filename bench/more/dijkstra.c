// The C twin of dijkstra.nx.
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

enum { NODES = 4000, DEGREE = 6, FAR = 1 << 30 };

typedef struct {
  int32_t to, length;
} Edge;

typedef struct {
  int32_t distance, node;
} Entry;

typedef struct {
  Entry* entries;
  int64_t len;
} Heap;

static void push(Heap* heap, Entry entry) {
  int64_t at = heap->len++;
  while (at > 0 && heap->entries[(at - 1) / 2].distance > entry.distance) {
    heap->entries[at] = heap->entries[(at - 1) / 2];
    at = (at - 1) / 2;
  }
  heap->entries[at] = entry;
}

static Entry pop(Heap* heap) {
  Entry nearest = heap->entries[0], moved = heap->entries[--heap->len];
  int64_t at = 0;
  while (2 * at + 1 < heap->len) {
    int64_t child = 2 * at + 1;
    if (child + 1 < heap->len && heap->entries[child + 1].distance < heap->entries[child].distance) child++;
    if (moved.distance <= heap->entries[child].distance) break;
    heap->entries[at] = heap->entries[child];
    at = child;
  }
  heap->entries[at] = moved;
  return nearest;
}

static void find_distances(int32_t* distances, const Edge* edges, int32_t source, Heap* heap) {
  for (int64_t i = 0; i < NODES; i++) distances[i] = FAR;
  distances[source] = 0;
  push(heap, (Entry){0, source});
  while (heap->len > 0) {
    Entry nearest = pop(heap);
    if (nearest.distance > distances[nearest.node]) continue;
    for (int64_t i = 0; i < DEGREE; i++) {
      Edge edge = edges[(int64_t)nearest.node * DEGREE + i];
      int32_t distance = nearest.distance + edge.length;
      if (distance < distances[edge.to]) {
        distances[edge.to] = distance;
        push(heap, (Entry){distance, edge.to});
      }
    }
  }
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  int64_t sources = atoll(argv[1]);
  Random random = {1};
  Edge* edges = calloc(NODES * DEGREE, sizeof(Edge));
  for (int64_t i = 0; i < NODES * DEGREE; i++) {
    edges[i].to = (int32_t)random_below(&random, NODES);
    edges[i].length = 1 + (int32_t)random_below(&random, 1000);
  }
  int32_t* distances = calloc(NODES, sizeof(int32_t));
  Heap heap = {calloc(NODES * DEGREE + 1, sizeof(Entry)), 0};

  int64_t total = 0;
  for (int64_t round = 0; round < sources; round++) {
    find_distances(distances, edges, (int32_t)random_below(&random, NODES), &heap);
    for (int64_t i = 0; i < NODES; i++)
      if (distances[i] != FAR) total += distances[i];
  }
  printf("%" PRId64 "\n", total);
  free(heap.entries);
  free(distances);
  free(edges);
  return 0;
}
