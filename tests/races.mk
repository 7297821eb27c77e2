# Every use of threads, under ThreadSanitizer. Most of the time is the build, so that is not optimised.
RACE_TESTS := test-cli_jobs test-threads test-io_threads

.PHONY: test-races
test-races: export TSAN_OPTIONS = halt_on_error=1:exitcode=99
test-races:
	@$(MAKE) BUILD=$(BUILD)/thread CFLAGS='-O0 -g1 -fsanitize=thread' $(RACE_TESTS)
