/* A fuzz target for each parser. See docs/internals/testing.md. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Picks the target, and names the working directory, in which a target may write. */
#define FUZZ_TARGET_VARIABLE "FUZZ_TARGET"
#define FUZZ_FOLDER_VARIABLE "FUZZ_FOLDER"

/* libFuzzer's entry points. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);

/* libFuzzer's own mutations. The plain program lacks them, and mutates nothing. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Each gets a copy of the input with a NUL after it, and may change it. */
void fuzz_vector(char *data, size_t size);
void fuzz_piglit(char *data, size_t size);
void fuzz_oclgrind(char *data, size_t size);
void fuzz_npy(char *data, size_t size);
void fuzz_numbers(char *data, size_t size);
void fuzz_journal(char *data, size_t size);
void fuzz_schedule(char *data, size_t size);
void fuzz_suppressions(char *data, size_t size);
void fuzz_faults(char *data, size_t size);
void fuzz_expression(char *data, size_t size);
void fuzz_amend(char *data, size_t size);

/* The target sets this when the parser takes the input, as it must take each seed. */
extern bool fuzz_accepted;

void fuzz_write(const char *path, const void *data, size_t size);

/* Keeps the paths in an input from leading out of the working directory. */
void fuzz_confine(char *data, size_t size);

_Noreturn void fuzz_fail(const char *file, int line, const char *condition, const char *detail);

/* @p detail is printed with the condition if that fails; it may be NULL. */
#define REQUIRE(condition, detail) \
	((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition, (detail)))

#endif
