# `make bench` runs every benchmark, and `make bench ONLY='step solve'` some. BASELINE=path/to/sheave names an older
# build, against which `work` is timed. Nothing else needs the peers.
BENCH_OBJECTS := $(call objects,$(call sources,bench)) $(patsubst %.cpp,$(BUILD)/objects/%.o,$(wildcard bench/peers/*.cpp))
PEER_FLAGS    ?= -O3 -march=native -DNDEBUG

$(call objects,$(call sources,bench/peers)): CFLAGS += $(PEER_FLAGS)
$(BENCH_OBJECTS): | bench-peers

$(BUILD)/objects/bench/%.o: bench/%.cpp
	@mkdir -p $(@D)
	@echo "c++ $<"
	@$(CXX) -std=c++17 -Wall -Wextra -Wno-maybe-uninitialized $(PEER_FLAGS) -fno-math-errno -MMD -MP \
	    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags eigen3)) -c $< -o $@

$(BUILD)/bench: $(BENCH_OBJECTS) $(BUILD)/internal.a
	@echo "link $@"
	@$(LINK) $^ -lmujoco $(COMMAND_LIBS) -lstdc++ -o $@

.PHONY: bench bench-peers
bench: $(BUILD)/bench $(BUILD)/sheave python
	@SHEAVE=$(abspath $(BUILD))/sheave BASELINE='$(BASELINE)' PYTHON=$(PYTHON) PYTHONPATH=$(BUILD)/python \
	    OPENBLAS_NUM_THREADS=1 $< $(ONLY)

bench-peers:
	@pkg-config --exists eigen3 && echo '#include <mujoco/mujoco.h>' | $(CXX) $(CPPFLAGS) -E -xc++ - >/dev/null 2>&1 || \
	    { echo 'make bench needs a C++ compiler, Eigen and MuJoCo (Debian: g++ libeigen3-dev libmujoco-dev)' >&2; exit 1; }
