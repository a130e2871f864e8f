/* nx.h: compile Nx source or text IR in memory, and call the result.
 *
 * Every function may be called from any thread. Modules share nothing: each has its own globals, heap and stdout
 * buffer. A trap in compiled code prints its place and ends the process with status 101. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NX_API __attribute__((visibility("default")))

/* NOLINTBEGIN(modernize-use-using): this is C */
typedef struct NxModule NxModule;

/* Its strings are never null, and live as long as its module. */
typedef struct NxDiagnostic {
  bool is_error;       /* or else a warning */
  const char* code;    /* a stable name, such as "unknown-name" */
  const char* message; /* one line */
  const char* fix;     /* may be empty */
  const char* file;    /* empty where it has no place */
  uint32_t line;       /* from 1 */
  uint32_t column;     /* from 1, in characters */
} NxDiagnostic;

/* Cast it to the type of the exported function before the call. */
typedef void (*NxFunction)(void);
/* NOLINTEND(modernize-use-using) */

/* As in "0.1.0". */
NX_API const char* nx_version(void);

/* Compiles `size` bytes for this processor, and loads them.
 *
 * `name` stands for the source in messages, and imports are looked up beside it. If it ends in ".nxir", the source is
 * text IR. `options` is null, or a list that ends in null, of: "-O0", "-O1", "-O2", "--unchecked", "--verify",
 * "--cpu=CPU", "-IFOLDER", "-lLIBRARY" and "-LFOLDER", as for `nxc`.
 *
 * Returns a module, with or without errors; null only if memory is out. */
NX_API NxModule* nx_compile(const char* name, const char* source, size_t size, const char* const* options);

/* Whether it compiled, so that its exports can be used. */
NX_API bool nx_ok(const NxModule* module);

/* All diagnostics as `nxc` prints them. Empty if there are none. */
NX_API const char* nx_report(const NxModule* module);

/* The diagnostics in the order of their places; null past the last. */
NX_API const NxDiagnostic* nx_diagnostic(const NxModule* module, size_t index);

/* An `export func` or an `export var`; null if there is none of that name. */
NX_API NxFunction nx_function(const NxModule* module, const char* name);
NX_API void* nx_variable(const NxModule* module, const char* name);

/* Unloads the module, whose code must not be running. What that code has allocated stays. Null is allowed. */
NX_API void nx_free(NxModule* module);

#ifdef __cplusplus
}
#endif
