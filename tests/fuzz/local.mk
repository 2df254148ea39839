# libFuzzer targets, built only for ./dev fuzz. Each is one source file, and a line of run.sh.
FUZZERS = \
	tests/fuzz/base64 \
	tests/fuzz/bench \
	tests/fuzz/change \
	tests/fuzz/command \
	tests/fuzz/encoding \
	tests/fuzz/import \
	tests/fuzz/npy \
	tests/fuzz/plan \
	tests/fuzz/quantity \
	tests/fuzz/replay \
	tests/fuzz/response \
	tests/fuzz/rpc \
	tests/fuzz/run \
	tests/fuzz/snapshot \
	tests/fuzz/sum \
	tests/fuzz/test \
	tests/fuzz/values \
	tests/fuzz/yaml

EXTRA_PROGRAMS += $(FUZZERS)
EXTRA_LIBRARIES = tests/fuzz/libfuzz.a
CLEANFILES += $(FUZZERS) tests/fuzz/libfuzz.a
EXTRA_DIST += tests/fuzz/run.sh tests/fuzz/seeds

tests_fuzz_libfuzz_a_SOURCES = \
	tests/fuzz/fuzz.c tests/fuzz/fuzz.h \
	tests/fuzz/sound.c tests/fuzz/sound.h

FUZZ_ARCHIVES = tests/fuzz/libfuzz.a ctl/libdsctl.a
$(FUZZERS): $(FUZZ_ARCHIVES)
$(FUZZERS): private LIBS += -fsanitize=fuzzer $(FUZZ_ARCHIVES) $(LDADD) $(CLIENT_LIBS)

fuzz-programs: $(FUZZERS)

.PHONY: fuzz-programs
