// frontend/messages.h: every error that the front end reports.
#pragma once

#include "support/diagnostics.h"

namespace nx::front {

// Files and their text.
inline constexpr Message kCannotRead{"cannot-read", "cannot read `{}`: {}"};
inline constexpr Message kBadPath{"bad-path", "a path is not empty, and has no zero byte"};

// Tokens.
inline constexpr Message kTooManyNames{"too-many-names", "the program has too many different names"};
inline constexpr Message kTokenTooLong{"token-too-long", "a literal has at most 8 MiB; `embed` takes larger data"};
inline constexpr Message kUnterminatedComment{"unterminated-comment", "unterminated comment"};
inline constexpr Message kUnterminatedLiteral{"unterminated-literal", "unterminated {}"};
inline constexpr Message kStrayCharacter{"stray-character", "unexpected character `{}` (U+{:04X})"};
inline constexpr Message kMalformedNumber{"malformed-number", "`{}` is not a number"};
inline constexpr Message kLeadingZero{"leading-zero", "a decimal number does not start with a zero"};
inline constexpr Message kCharacterLength{"character-length", "single quotes hold exactly one character"};
inline constexpr Message kInvalidEscape{"invalid-escape", "unknown or malformed escape `{}`"};

// Syntax.
inline constexpr Message kExpected{"expected", "expected {}, found {}"};
inline constexpr Message kExpectedDeclaration{"expected-declaration", "expected a declaration, found `{}`"};
inline constexpr Message kUnclosedBrace{"unclosed-brace", "this `{{` is never closed"};
inline constexpr Message kNestedTooDeep{"nested-too-deep", "nested deeper than {} levels"};
inline constexpr Message kChainTooLong{"chain-too-long",
                                       "more than {} calls, indices, fields and conversions in a row"};
inline constexpr Message kChainedComparison{"chained-comparison", "comparisons do not chain"};
inline constexpr Message kStructLiteralInHeader{"struct-literal-in-header", "a struct literal needs parentheses here"};
inline constexpr Message kLocalDeclaration{"local-declaration", "`{}` stands only at the top level of a file"};
inline constexpr Message kTwoRangeVariables{"two-range-variables", "a loop over a range has one plain variable"};
inline constexpr Message kVariadicDefinition{"variadic-definition", "only an `extern` function takes `...`"};
inline constexpr Message kExternBody{"extern-body", "an `extern` function has no body"};

// Names.
inline constexpr Message kNeedsSystem{"needs-system", "`{}` needs an operating system, which {} lacks"};
inline constexpr Message kUnknownName{"unknown-name", "unknown name `{}`"};
inline constexpr Message kUnknownMember{"unknown-member", "`{}` has no {} `{}`"};
inline constexpr Message kNotInFile{"not-in-file", "`{}` declares no `{}`"};
inline constexpr Message kPrivateName{"private-name", "`{}` is private to its file"};
inline constexpr Message kAmbiguousName{"ambiguous-name", "two imports offer `{}`"};
inline constexpr Message kDeclaredTwice{"declared-twice", "`{}` is declared twice"};
inline constexpr Message kExportedTwice{"exported-twice", "two files export `{}`"};
inline constexpr Message kWrongKindOfName{"wrong-kind-of-name", "`{}` is {}, not {}"};
inline constexpr Message kBlankValue{"blank-value", "`_` names nothing, so it has no value"};

// Declarations.
inline constexpr Message kNoMain{"no-main", "the program has no `main`"};
inline constexpr Message kEmptyFile{"empty-file", "the file is empty, so the program has no `main`"};
inline constexpr Message kBadMain{"bad-main", "`main` takes no parameters, and gives nothing, an `i64` or an `i32`"};
inline constexpr Message kBadSelf{"bad-self", "`self` cannot be a `{}`"};
inline constexpr Message kUnknownAttribute{"unknown-attribute", "`@{}` is no attribute of {}"};
inline constexpr Message kInlineAndNoinline{"inline-and-noinline", "a function is `@inline` or `@noinline`, not both"};
inline constexpr Message kBadFeatures{"bad-features", "{}"};
inline constexpr Message kInterruptTarget{"interrupt-target", "`@interrupt` is for bare-metal RISC-V only"};
inline constexpr Message kBadInterrupt{"bad-interrupt",
                                       "an `@interrupt` function takes nothing or a `*TrapFrame`, and gives nothing"};
inline constexpr Message kInterruptCalled{"interrupt-called", "only the processor can enter an `@interrupt` function"};
inline constexpr Message kBadSection{"bad-section",
                                     "a section of code has a name of its own, made of letters, digits, `_` and `.`"};
inline constexpr Message kBadAlignment{"bad-alignment", "an alignment is a power of two up to {}, not {}"};
inline constexpr Message kGenericForeign{"generic-foreign", "an `extern` or `export` function cannot be generic"};
inline constexpr Message kVectorAcrossC{"vector-across-c",
                                        "the vector `{}` cannot cross `extern` or `export` by value"};
inline constexpr Message kExternInitializer{"extern-initializer",
                                            "an `extern var` is defined elsewhere, so it has no value here"};
inline constexpr Message kNoVariants{"no-variants", "an enum needs a variant"};
inline constexpr Message kVariantNumberTaken{"variant-number-taken", "`{}` has the number {}, as `{}` does"};

// Types and generics.
inline constexpr Message kVoidMisused{"void-misused", "`void` is a type argument only"};
inline constexpr Message kBadLength{"bad-length", "an array cannot have {} elements"};
inline constexpr Message kTypeTooLarge{"type-too-large", "`{}` takes {} bytes, but a type stays below 2 GiB"};
inline constexpr Message kContainsItself{"contains-itself", "`{}` contains itself, or needs its own layout"};
inline constexpr Message kCycle{"cycle", "`{}` is defined in terms of itself"};
inline constexpr Message kDependsTooDeep{"depends-too-deep",
                                         "declarations and expressions depend on each other more than {} levels deep"};
inline constexpr Message kNotGeneric{"not-generic", "`{}` takes no type arguments"};
inline constexpr Message kCannotInfer{"cannot-infer", "cannot infer the type argument `{}` of `{}`"};
inline constexpr Message kInstantiationTooDeep{"instantiation-too-deep", "generic instantiation deeper than {}"};
inline constexpr Message kInstancesTooLarge{
    "instances-too-large", "the instances of generic functions and types have more than {} tokens in all"};
inline constexpr Message kTooManyTypeParameters{"too-many-type-parameters", "more than {} type parameters"};
inline constexpr Message kTooManyInstances{"too-many-instances",
                                           "more than {} instances of generic functions and types"};

// Constants.
inline constexpr Message kNotConstant{"not-constant", "a constant is needed here, but {} is not one"};
inline constexpr Message kConstantOutOfRange{"constant-out-of-range", "{} does not fit in `{}`"};
inline constexpr Message kConstantOverflow{"constant-overflow",
                                           "this constant does not fit in a signed integer of 128 bits"};
inline constexpr Message kDivisionByZero{"division-by-zero", "division by zero in a constant expression"};
inline constexpr Message kIndexOutOfRange{"index-out-of-range", "index {} is out of range for a length of {}"};
inline constexpr Message kSliceOutOfRange{"slice-out-of-range",
                                          "the bounds {}..{} are out of range for a length of {}"};
inline constexpr Message kNoSuchVariantNumber{"no-such-variant-number", "no variant of `{}` has the number {}"};
inline constexpr Message kShiftCount{"shift-count", "cannot shift by {}: the count for `{}` is 0 to {}"};

// Expressions.
inline constexpr Message kTypeMismatch{"type-mismatch", "expected `{}`, found `{}`"};
inline constexpr Message kNoValue{"no-value", "this has no value"};
inline constexpr Message kNullWithoutType{"null-without-type", "cannot tell what kind of pointer this `null` is"};
inline constexpr Message kEmptyArrayType{"empty-array-type", "cannot tell what this empty array holds"};
inline constexpr Message kNeedsInteger{"needs-integer", "{} must be an integer, not `{}`"};
inline constexpr Message kInvalidOperator{"invalid-operator", "`{}` does not apply to `{}`"};
inline constexpr Message kOperandTypes{"operand-types", "the operands of `{}` do not match: `{}` and `{}`"};
inline constexpr Message kLaneCounts{"lane-counts", "the lanes of `{}` cannot be shifted by those of `{}`"};
inline constexpr Message kEmptyElements{"empty-elements", "pointers to `{}` have no distance, since it takes no bytes"};
inline constexpr Message kNotAPointer{"not-a-pointer", "`*` needs a pointer, not `{}`"};
inline constexpr Message kInvalidCast{"invalid-cast", "cannot convert `{}` to `{}`"};
inline constexpr Message kCannotIndex{"cannot-index", "cannot index `{}`"};
inline constexpr Message kCannotSlice{"cannot-slice", "cannot slice `{}`"};
inline constexpr Message kPointerSliceEnd{"pointer-slice-end", "a slice of a pointer needs an end"};
inline constexpr Message kTryOperand{"try-operand", "`?` needs an `Option` or a `Result`, not `{}`"};
inline constexpr Message kTryResult{"try-result",
                                    "`?` cannot pass the failure of `{}` on from a function that returns `{}`"};
inline constexpr Message kFieldGivenTwice{"field-given-twice", "the field `{}` is given twice"};
inline constexpr Message kPayloadMissing{"payload-missing", "the variant `{}` needs its payload"};
inline constexpr Message kNoPayload{"no-payload", "the variant `{}` has no payload"};
inline constexpr Message kLaneCount{"lane-count", "`{}` takes one value or {}, not {}"};
inline constexpr Message kNotAssignable{"not-assignable", "cannot assign to `{}`"};
inline constexpr Message kEscapingAddress{"escaping-address", "this returns the address of {}"};

// Calls.
inline constexpr Message kArgumentCount{"argument-count", "`{}` takes {}, not {}"};
inline constexpr Message kNotCallable{"not-callable", "cannot call a `{}`"};
inline constexpr Message kNotAMethod{"not-a-method", "`{}` is not a method"};
inline constexpr Message kReadOnlyReceiver{"read-only-receiver", "`{}` may change its receiver, which is read-only"};
inline constexpr Message kVariadicArgument{"variadic-argument", "`...` takes scalars and string literals, not `{}`"};
inline constexpr Message kBuiltinOperand{"builtin-operand", "`{}` works on {} and their vectors, not on `{}`"};
inline constexpr Message kBitcastSize{"bitcast-size",
                                      "`bitcast` keeps the size, but `{}` has {} bytes and `{}` has {}"};
inline constexpr Message kUnknownTargetWord{"unknown-target-word", "`target` does not know \"{}\""};
inline constexpr Message kUnknownFeature{"unknown-feature", "unknown processor feature \"{}\""};
inline constexpr Message kFormatNotLiteral{"format-not-literal",
                                           "a format is a string literal, but this is a computed `{}`"};
inline constexpr Message kFormatTarget{
    "format-target", "`format` writes to a `[]u8`, or to a pointer with a method `append(text: str)`, not to `{}`"};
inline constexpr Message kFormatTooLarge{"format-too-large", "printing `{}` would take more than {} steps"};
inline constexpr Message kLoneBrace{"lone-brace", "the format has a lone `{}`"};
inline constexpr Message kBadPlaceholder{"bad-placeholder", "unknown placeholder `{{{}}}`"};
inline constexpr Message kFormatArguments{"format-arguments", "the format has {}, but is given {}"};
inline constexpr Message kCannotFormat{"cannot-format", "`{{{}}}` cannot print a `{}`"};

// Intrinsics.
inline constexpr Message kUnknownIntrinsic{"unknown-intrinsic", "unknown intrinsic `{}`"};
inline constexpr Message kHasOperand{"has-operand", "`has` takes the name of an intrinsic"};
inline constexpr Message kIntrinsicOperand{"intrinsic-operand", "`{}` takes {}, not `{}`"};
inline constexpr Message kIntrinsicResult{"intrinsic-result", "`{}` cannot make `{}` from `{}`"};
inline constexpr Message kImmediateRange{"immediate-range", "this operand is {}, but must be 0 to {}"};
inline constexpr Message kLaneList{"lane-list",
                                   "expected an array of as many lane numbers as a vector of `{}` has, found `{}`"};
inline constexpr Message kLaneNumber{"lane-number", "there is no lane {}: the two vectors have lanes 0 to {}"};
inline constexpr Message kIntrinsicNotOffered{"intrinsic-not-offered", "`{}` is not available on {}"};
inline constexpr Message kIntrinsicNeedsFeature{"intrinsic-needs-feature", "`{}` needs {}, which the chosen CPU lacks"};

// Kernels.
inline constexpr Message kBlockSize{"block-size", "a block has 1 to {} threads, not {}"};
inline constexpr Message kKernelResult{"kernel-result", "a kernel has no result"};
inline constexpr Message kKernelWithoutBody{"kernel-without-body", "a kernel cannot be `extern`"};
inline constexpr Message kKernelArgumentSize{"kernel-argument-size", "a kernel's arguments may take {} bytes, not {}"};
inline constexpr Message kNotPlainData{"not-plain-data", "{} cannot hold `{}`"};
inline constexpr Message kSharedLinkage{"shared-linkage", "shared memory cannot be `extern` or `export`"};
inline constexpr Message kSharedInitializer{"shared-initializer",
                                            "shared memory starts as zero, and takes no initialiser"};
inline constexpr Message kNotAKernel{"not-a-kernel", "`launch` needs a kernel"};
inline constexpr Message kBlockCounts{"block-counts", "expected a number of blocks or `[x, y, z]`, found `{}`"};
inline constexpr Message kKernelCalled{"kernel-called", "`{}` is a kernel, which can only be launched"};
inline constexpr Message kShuffledSize{"shuffled-size", "a shuffled value may take {} bytes, not {}"};
inline constexpr Message kNotInKernel{"not-in-kernel", "a kernel cannot {}"};
inline constexpr Message kOnlyInKernel{"only-in-kernel",
                                       "`{}` exists only in a kernel, and the host reaches this code"};

// Vertex and fragment stages.
inline constexpr Message kBadStage{"bad-stage", "a stage cannot be {}"};
inline constexpr Message kStageInputs{"stage-inputs", "a stage's first parameter is a struct of its inputs, not `{}`"};
inline constexpr Message kStageBuiltIns{"stage-built-ins", "`{}` can be a parameter only once, and of a {} stage"};
inline constexpr Message kLocationType{"location-type", "an input or output of a stage cannot be `{}`"};
inline constexpr Message kBuiltInType{"built-in-type", "the field `{}` is built in, and must be `{}`, not `{}`"};
inline constexpr Message kNoPosition{"no-position", "a vertex stage returns a position, which `{}` lacks"};
inline constexpr Message kFragmentResult{"fragment-result", "a fragment stage cannot return `{}`"};
inline constexpr Message kStageLimit{"stage-limit", "a {} stage may have {} {}, not {}"};
inline constexpr Message kStageWritesSlice{"stage-writes-slice", "a stage can only read a slice"};
inline constexpr Message kStageCalled{"stage-called", "`{}` is a stage, which code on a GPU cannot call"};
inline constexpr Message kNotInStage{"not-in-stage", "a {} stage cannot {}"};
inline constexpr Message kOnlyInStage{"only-in-stage",
                                      "`{}` exists only in a stage on a GPU, and the host reaches this code"};

// Statements.
inline constexpr Message kUnusedValue{"unused-value", "the value of this expression is not used"};
inline constexpr Message kDroppedResult{"dropped-result", "this `Result` is dropped, and its error with it"};
inline constexpr Message kMissingReturn{"missing-return", "`{}` can reach its end without returning its `{}`"};
inline constexpr Message kReturnNeedsValue{"return-needs-value",
                                           "this function returns `{}`, so `return` needs a value"};
inline constexpr Message kReturnHasValue{"return-has-value", "this function has no result, so it cannot return `{}`"};
inline constexpr Message kJumpOutsideLoop{"jump-outside-loop", "`{}` stands outside any loop"};
inline constexpr Message kJumpInCondition{"jump-in-condition", "`{}` cannot stand in the condition of its own loop"};
inline constexpr Message kNeverReturns{"never-returns", "`{}` is declared `-> never`, but returns here"};
inline constexpr Message kJumpOutOfDefer{"jump-out-of-defer", "`{}` cannot leave deferred code"};
inline constexpr Message kUnknownLabel{"unknown-label", "no loop around this has the label `{}`"};
inline constexpr Message kCannotIterate{"cannot-iterate", "`for` needs a range, an array or a slice, not `{}`"};
inline constexpr Message kTailNeedsCall{"tail-needs-call", "`@tail` needs the call of a function"};
inline constexpr Message kTailCallType{"tail-call-type", "`@tail` needs the caller's type, but `{}` is not `{}`"};
inline constexpr Message kTailCallParameter{"tail-call-parameter",
                                            "`@tail` needs scalar parameters, and `{}` is not one"};
inline constexpr Message kTailCallDefer{"tail-call-defer", "`@tail` cannot call while a `defer` is pending"};

// Patterns.
inline constexpr Message kCannotMatch{"cannot-match", "cannot match on `{}`"};
inline constexpr Message kBadPattern{"bad-pattern", "a constant with a payload is not a pattern"};
inline constexpr Message kBindingAmongPatterns{"binding-among-patterns", "an arm with several patterns binds no names"};
inline constexpr Message kElseMustLeave{"else-must-leave", "{} must not reach its end"};
inline constexpr Message kNoBranchValue{"no-branch-value", "no branch of this `{}` gives a value"};
inline constexpr Message kMatchTooComplex{"match-too-complex",
                                          "the patterns of this `match` have too many combinations to check"};
inline constexpr Message kNotExhaustive{"not-exhaustive", "this `match` does not cover {}"};

// Warnings.

inline constexpr Message kUnusedName{"unused-name", "`{}` is never used"};
inline constexpr Message kUnusedImport{"unused-import", "nothing of this import is used"};
inline constexpr Message kUnreachableCode{"unreachable-code", "this code is never reached"};
inline constexpr Message kUnreachableArm{"unreachable-arm",
                                         "this pattern is never chosen, since those before it cover it"};
inline constexpr Message kIntegerDivision{"integer-division",
                                          "integers are divided before they become a float, so this is {}"};
}  // namespace nx::front
