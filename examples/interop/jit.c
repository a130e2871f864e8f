// Compiles a formula while it runs, and calls it.
//
//   cc jit.c $(pkg-config --cflags --libs libnx) -o jit && ./jit 'sqrt(x) + 1.0'
#include <nx.h>
#include <stdio.h>

int main(int count, char** words) {
  char source[4096];
  const int size = snprintf(source, sizeof source, "export func f(x: f64) -> f64 { return %s }", words[count - 1]);
  if (count != 2 || size >= (int)sizeof source) {
    fputs("usage: jit FORMULA, in which x is an f64\n", stderr);
    return 2;
  }

  NxModule* module = nx_compile("formula.nx", source, (size_t)size, NULL);
  fputs(nx_report(module), stderr);
  double (*f)(double) = (double (*)(double))nx_function(module, "f");
  const int status = f != NULL ? 0 : 1;
  for (int x = 0; f != NULL && x < 4; ++x) printf("f(%d) = %g\n", x, f(x));
  nx_free(module);
  return status;
}
