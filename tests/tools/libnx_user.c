// Uses every call of libnx, on several threads at once. Its argument is text IR that exports `seven`.
#include <assert.h>
#include <nx.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { kThreads = 4, kRounds = 5 };

static NxModule* compile(const char* name, const char* source, const char* option) {
  const char* options[] = {option, NULL};
  return nx_compile(name, source, strlen(source), options);
}

static void check_own_globals(int start) {
  char source[200];
  snprintf(source, sizeof source, "export var n = %d\nexport func next() -> i64 { n += 1; return n }", start);
  NxModule* module = compile("counter.nx", source, "-O1");
  assert(nx_ok(module) && nx_diagnostic(module, 0) == NULL && nx_report(module)[0] == 0);
  assert(((int64_t(*)(void))nx_function(module, "next"))() == start + 1);
  assert(*(int64_t*)nx_variable(module, "n") == start + 1);
  assert(nx_function(module, "n") == NULL && nx_function(module, "other") == NULL);
  nx_free(module);
}

static void check_errors(void) {
  NxModule* module = compile("wrong.nx", "export func f(size: i64) -> i64 {\n  return sise\n}", NULL);
  const NxDiagnostic* error = nx_diagnostic(module, 0);
  assert(!nx_ok(module) && nx_function(module, "f") == NULL && nx_diagnostic(module, 1) == NULL);
  assert(error->is_error && error->line == 2 && error->column == 10 && strcmp(error->file, "wrong.nx") == 0);
  assert(strstr(error->fix, "size") && strstr(nx_report(module), "wrong.nx:2:10: error: "));
  nx_free(module);

  module = compile("a.nx", "", "--fast");
  assert(!nx_ok(module) && strstr(nx_report(module), "--fast"));
  nx_free(module);
}

static void* work(void* text_ir) {
  for (int round = 0; round < kRounds; ++round) {
    check_own_globals(round * 100);
    check_errors();
    NxModule* module = compile("seven.nxir", text_ir, NULL);
    assert(nx_ok(module) && ((int64_t(*)(void))nx_function(module, "seven"))() == 7);
    nx_free(module);
  }
  return NULL;
}

int main(int count, char** words) {
  assert(count == 2 && strchr(nx_version(), '.'));
  pthread_t threads[kThreads];
  for (int i = 0; i < kThreads; ++i) pthread_create(&threads[i], NULL, work, words[1]);
  for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], NULL);
  nx_free(NULL);
  puts("all is well");
  return 0;
}
