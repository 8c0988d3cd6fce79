# The only targets that touch the system.
PACKAGES := gcc cpp libc6-dev make flex bison libelf-dev libdw-dev libiberty-dev libyajl-dev uthash-dev \
	libcmocka-dev python3
DEV_PACKAGES := binutils-source xz-utils clang libclang-rt-dev clang-format clang-tidy shellcheck llvm \
	hyperfine time valgrind gcovr cmake chromium firefox-esr groff-base git flake8 ca-certificates
# Debian's npm conflicts with a Node.js from elsewhere, which brings its own.
DEV_PACKAGES += $(if $(shell command -v npm),,nodejs npm)

SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
apt_install = $(SUDO) apt-get update -qq && \
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $(1)

.PHONY: deps deps-dev
deps:
	$(call apt_install,$(PACKAGES))

deps-dev:
	$(call apt_install,$(PACKAGES) $(DEV_PACKAGES))
