// driver/messages.h: problems with files and with what the options ask for.
#pragma once

#include "support/diagnostics.h"

namespace nx::messages {

inline constexpr Message kCannotReadInput{"cannot-read-input", "cannot read `{}`: {}"};
inline constexpr Message kCannotWriteOutput{"cannot-write-output", "cannot write `{}`: {}"};
inline constexpr Message kNotFormatted{"not-formatted", "the file is not formatted, from here on"};
inline constexpr Message kNoBackend{"no-backend", "there is no code generator for {}"};
inline constexpr Message kNoStartRoutine{"no-start-routine", "`{}` has no `start` routine, so it is no whole program"};
inline constexpr Message kNoCCompiler{"no-c-compiler", "linking with C libraries needs `{}`, which is not installed"};
inline constexpr Message kLinkFailed{"link-failed", "`{}` could not link the program"};
inline constexpr Message kNoSuchOutput{"no-such-output", "`--emit {}` is not for {}"};
inline constexpr Message kNoSuchFunction{"no-such-function", "the program reaches no function named `{}`"};
inline constexpr Message kPathNotForDepfile{"path-not-for-depfile", "a depfile cannot name `{}`"};
inline constexpr Message kWrongOption{"wrong-option", "the option `{}` is wrong: {}"};
inline constexpr Message kLaunchNotOffered{"launch-not-offered", "`launch` is not available on {}"};
inline constexpr Message kLaunchNeedsRun{"launch-needs-run",
                                         "a built program cannot launch on the device `{}`, which needs nxc"};
inline constexpr Message kLaunchInObject{"launch-in-object",
                                         "an object file cannot launch, since it holds no host for a device"};
inline constexpr Message kNotForGpuTarget{"not-for-gpu-target", "the target {} has only its module, a header and IR"};
inline constexpr Message kCannotRunGpuTarget{"cannot-run-gpu-target",
                                             "the target {} has kernels, but no host to run them"};
inline constexpr Message kNoGpuLanguage{"no-gpu-language", "{} is for a GPU, and no GPU language is chosen"};
inline constexpr Message kNoKernel{"no-kernel", "`{}` has no kernel"};
inline constexpr Message kBoardTooSmall{"board-too-small",
                                        "the program needs {} bytes with its least stack, and the board has {}"};
inline constexpr Message kNoSuchSection{"no-such-section", "no function of the program is in the section `{}`"};
inline constexpr Message kSectionOverlaps{"section-overlaps",
                                          "the section `{}` cannot start at {:#x}: other code reaches up to {:#x}"};
inline constexpr Message kLimitPassed{"limit-passed", "{}"};
inline constexpr Message kInternalError{"internal-error", "internal error: {}"};
inline constexpr Message kNotForThisMachine{"not-for-this-machine", "code for {} cannot run in this process"};
inline constexpr Message kMissingRoutine{"missing-routine",
                                         "`{}` needs the routine `{}` on this target, and declares none"};
inline constexpr Message kHostLacksFeatures{"host-lacks-features", "this processor lacks {}, which --cpu asks for"};
inline constexpr Message kImportNotServed{"import-not-served", "`{}` is an import that `nxc run` does not provide"};
inline constexpr Message kCannotRunJsModule{"cannot-run-js-module",
                                            "a wasm32-none module is run by the JavaScript that imports it"};

}  // namespace nx::messages
