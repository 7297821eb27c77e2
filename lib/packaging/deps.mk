# `make deps` installs the Debian packages that are missing. Nothing else installs any.
BUILD_PACKAGES := gcc libc6-dev binutils pkgconf libyaml-dev liblapacke-dev libopenblas-dev libhdf5-dev libcsv-dev \
                  libjansson-dev zlib1g-dev
PACKAGES := $(BUILD_PACKAGES) libzip-dev libjs-dygraphs help2man python3
PACKAGES += check g++ locales python3-h5py python3-numpy python3-pandas python3-matplotlib # for `make test`

# These come only when their goal is named too, as in `make deps bench`.
PACKAGES_FOR_bench         := libeigen3-dev libmujoco-dev
PACKAGES_FOR_deb           := dpkg-dev
PACKAGES_FOR_dist          := git
PACKAGES_FOR_lint          := clang clang-format clang-tidy libc6-dev-arm64-cross mypy $(PACKAGES_FOR_bench)
PACKAGES_FOR_test-arm64    := gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
PACKAGES_FOR_test-cortex-m7 := gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm
PACKAGES_FOR_test-mqtt     := mosquitto mosquitto-clients
PACKAGES_FOR_test-bags     := python3-rosbag python3-geometry-msgs python3-sensor-msgs python3-std-msgs
PACKAGES_FOR_test-packages := $(PACKAGES_FOR_deb) $(PACKAGES_FOR_dist) python3-venv ccache
PACKAGES_FOR_test-report   := chromium

GOALS     := $(filter-out deps,$(MAKECMDGOALS))
WANTED    := $(sort $(PACKAGES) $(foreach goal,$(GOALS),$(PACKAGES_FOR_$(goal))))
INSTALLED := $(shell dpkg-query -W -f '$${db:Status-Status}=$${Package}\n' $(WANTED) 2>/dev/null)
MISSING   := $(filter-out $(patsubst installed=%,%,$(INSTALLED)),$(WANTED))
APT       := $(if $(filter 0,$(shell id -u)),,sudo )env DEBIAN_FRONTEND=noninteractive apt-get -q

.PHONY: deps other-goals $(GOALS)
deps:
ifeq ($(shell command -v apt-get),)
	@echo 'There is no apt here. Sheave needs what Debian calls: $(WANTED)'
else ifeq ($(MISSING),)
	@echo 'Every package that Sheave needs is installed.'
else
	-$(APT) update
	$(APT) install -y --no-install-recommends $(MISSING)
endif

# The build asks the compiler about itself as it is read, so it is read only now.
other-goals: deps
	@$(MAKE) $(GOALS)

$(GOALS): other-goals
	@:
